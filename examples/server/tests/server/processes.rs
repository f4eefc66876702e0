use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

/// A process that ends with the test, whether that passes or fails.
struct Process(Child);

impl Process {
    fn start(program: &str, args: &[&str]) -> Self {
        Self(Command::new(program).args(args).stdout(Stdio::piped()).spawn().unwrap())
    }

    fn output(mut self) -> String {
        let mut output = String::new();
        self.0.stdout.take().unwrap().read_to_string(&mut output).unwrap();
        assert!(self.0.wait().unwrap().success(), "{output}");
        output
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn two_clients_play_on_a_server_over_loopback() {
    let mut server = Process::start(env!("CARGO_BIN_EXE_server"), &["--listen", "127.0.0.1:0", "--matches", "2"]);
    let mut log = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let first = log.next().unwrap().unwrap();
    let address = first.strip_prefix("listening on ").unwrap();
    let bot = |args: &[&str]| {
        Process::start(env!("CARGO_BIN_EXE_bot"), &[&["--connect", address, "--gems", "3"], args].concat())
    };

    let (honest, clumsy) = (bot(&[]), bot(&["--match", "1", "--send", "nonsense", "--send", r#"[{"step": [9, 0]}]"#]));
    let (honest, clumsy) = (honest.output(), clumsy.output());
    assert!(honest.contains("of match 0") && honest.contains('@') && honest.contains("gems: "), "{honest}");
    assert!(clumsy.contains("of match 1") && clumsy.contains("gems: "), "{clumsy}");
    assert!(clumsy.contains("not a list of commands") && clumsy.contains("neighbouring tile"), "{clumsy}");
    assert!(server.0.try_wait().unwrap().is_none(), "the server stopped");
}
