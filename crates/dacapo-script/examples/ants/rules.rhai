const FIELD = 40.0;

fn somewhere() {
    #{ x: random() * FIELD, y: random() * FIELD }
}

system("hatch", #{ once: true });
fn hatch() {
    for number in 0..12 {
        spawn_prefab("ant", #{ place: somewhere(), ant: #{ heading: number * PI() / 6 } });
    }
}

system("drop_crumbs", #{});
fn drop_crumbs() {
    if chance(0.8) {
        spawn_entity(#{ place: somewhere(), crumb: pow(1.0 + random(), 2.5) });
    }
}

system("forage", #{ has: "ant", reads: "crumb", writes: ["ant", "place"], sends: "meal", spatial: true });
fn forage(ants) {
    for ant in ants {
        let here = ant.place;
        let crumb = nearest(here, 12, "crumb");
        if crumb == () {
            ant.ant.heading += tan(random() - 0.5);
        } else {
            let there = crumb.place;
            ant.ant.heading = atan2(there.y - here.y, there.x - here.x);
            if hypot(there.x - here.x, there.y - here.y) < 1.5 {
                send("meal", #{ ant: ant, size: crumb.crumb });
                crumb.despawn();
            }
        }
        let stride = ant.ant.speed * delta();
        ant.place = #{ x: here.x + cos(ant.ant.heading) * stride, y: here.y + sin(ant.ant.heading) * stride };
    }
}

system("digest", #{ events: "meal", writes: "ant" });
fn digest(meals) {
    for meal in meals {
        meal.ant.ant.meals.push(`${ln(meal.size)} at ${tick()}`);
        meal.ant.ant.speed *= exp(meal.size / 100.0);
    }
}

observer("tally", #{ on_despawn: "crumb", writes: "eaten" });
fn tally(crumb) {
    set_resource("eaten", resource("eaten") + 1);
}

// Once the game starts the count, this goes on until its steps run out.
system("count_on", #{ writes: "count" });
fn count_on() {
    let trail = [];
    while resource("count") > 0 {
        trail.push(#{ at: `${resource("count")}` });
        set_resource("count", resource("count") + trail.len());
    }
}
