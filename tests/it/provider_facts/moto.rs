//! A moto server on loopback, which stands in for AWS.

use crate::support::{Project, Root, isolated};
use std::fs::{self, File};
use std::process::Child;
use std::time::{Duration, Instant};

const LONGEST_START: Duration = Duration::from_secs(120);

pub struct Moto {
    server: Child,
    /// It holds the server's log and the engine's settings.
    folder: Project,
    url: String,
}

impl Moto {
    pub fn start() -> Self {
        let provider = std::env::var("AWS_PROVIDER_DIR")
            .expect("AWS_PROVIDER_DIR must be the absolute path of the folder that holds terraform-provider-aws");
        // An override needs no `init`, and spares each command a checksum of the provider, which is over a gigabyte.
        let settings =
            format!("provider_installation {{\n  dev_overrides {{\n    \"hashicorp/aws\" = {provider:?}\n  }}\n}}\n");
        let folder = Project::new(&[("engine.tfrc", &settings)]);
        let log = File::create(folder.root.join("moto.log")).unwrap();
        let server = isolated("moto_server", &folder.root)
            .args(["--host", "127.0.0.1", "--port", "0"])
            .env("MOTO_ACM_VALIDATION_WAIT", "0")
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn()
            .expect("cannot run moto_server");
        // From here on, a panic ends the server too.
        let mut moto = Self { server, folder, url: String::new() };
        moto.url = moto.wait_for_url();
        moto
    }

    /// The server picks a free port, and names it once it listens.
    fn wait_for_url(&mut self) -> String {
        let announced = regex::Regex::new(r"(http://127\.0\.0\.1:\d+)\s").unwrap();
        let start = Instant::now();
        loop {
            let log = fs::read_to_string(self.folder.root.join("moto.log")).unwrap();
            if let Some(found) = announced.captures(&log) {
                return found[1].to_owned();
            }
            let is_running = self.server.try_wait().unwrap().is_none();
            assert!(is_running && start.elapsed() < LONGEST_START, "moto_server did not start:\n{log}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// The project's top folder, with an engine that talks only to this server.
    pub fn root_at(&self, project: &Project) -> Root {
        let path = |name: &str| self.folder.root.join(name).display().to_string();
        let environment = [
            ("TF_CLI_CONFIG_FILE", path("engine.tfrc")),
            ("AWS_ENDPOINT_URL", self.url.clone()),
            ("AWS_EC2_METADATA_DISABLED", "true".to_owned()),
            ("AWS_CONFIG_FILE", path("no-config")),
            ("AWS_SHARED_CREDENTIALS_FILE", path("no-credentials")),
            // A request for any other host ends here too.
            ("HTTP_PROXY", self.url.clone()),
            ("HTTPS_PROXY", self.url.clone()),
            ("NO_PROXY", "127.0.0.1".to_owned()),
        ];
        // The provider waits up to half a minute after it makes some resources, so all should wait at once.
        Root { environment: environment.into(), ..Root::at(project, ".", &["-parallelism=100"]) }
    }
}

impl Drop for Moto {
    fn drop(&mut self) {
        // Both fail only if the server has ended already.
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
