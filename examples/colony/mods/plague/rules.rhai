const COST = 20.0;
const HEALING = 5.0;

system("cast", #{ has: ["mana", "regen", "health"], writes: ["mana", "health"] });
fn cast(shamans) {
    shamans.add("mana", "regen");
    for shaman in shamans.at_least("mana", COST) {
        shaman.mana -= COST;
        let health = shaman.health;
        shaman.health.now = min(health.now + HEALING, health.max);
    }
}
