//! A company's proxy, and TLS in front of the stand-ins, since only `https` goes through `HTTPS_PROXY`.
//! All of it is on loopback. The certificate is made with `openssl`.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::broadcast;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

const CREDENTIALS: &str = "standcall:the-proxys-password";

/// Stops when it is dropped.
pub struct Proxy {
    addr: SocketAddr,
    /// For `SSL_CERT_FILE`.
    pub certificate: PathBuf,
    tls: TlsAcceptor,
    fronts: Fronts,
    cuts: broadcast::Sender<SocketAddr>,
    tasks: JoinSet<()>,
}

type Fronts = Arc<Mutex<HashMap<SocketAddr, Traffic>>>;

/// The connections to one stand-in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub all: usize,
    pub through_the_proxy: usize,
}

impl Proxy {
    pub async fn start(dir: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (addr, fronts) = (listener.local_addr().unwrap(), Fronts::default());
        let known = Arc::clone(&fronts);
        let mut tasks = JoinSet::new();
        tasks.spawn(serve(listener, move |caller| tunnel(caller, Arc::clone(&known))));
        Self {
            addr,
            certificate: dir.join("tls.pem"),
            tls: acceptor(dir),
            fronts,
            cuts: broadcast::Sender::new(8),
            tasks,
        }
    }

    /// For `HTTPS_PROXY`, with the user and password that it asks for.
    pub fn url(&self) -> String {
        format!("http://{CREDENTIALS}@{}", self.addr)
    }

    /// Puts TLS in front of an `http://` or `ws://` address, and gives the `https://` or `wss://` one.
    pub async fn secure(&mut self, url: &str) -> String {
        let behind = socket_of(url);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let front = listener.local_addr().unwrap();
        self.fronts.lock().unwrap().insert(front, Traffic::default());
        let (tls, fronts, cuts) = (self.tls.clone(), Arc::clone(&self.fronts), self.cuts.clone());
        self.tasks.spawn(serve(listener, move |caller| {
            fronts.lock().unwrap().get_mut(&front).unwrap().all += 1;
            let (accepting, mut cuts) = (tls.accept(caller), cuts.subscribe());
            async move {
                let mut caller = accepting.await.ok()?;
                let mut server = TcpStream::connect(behind).await.ok()?;
                tokio::select! {
                    ended = copy_bidirectional(&mut caller, &mut server) => ended.ok().map(drop),
                    () = async { while cuts.recv().await != Ok(front) {} } => None,
                }
            }
        }));
        url.replace(&format!("://{behind}"), &format!("s://{front}"))
    }

    /// Drops every connection to that address, without a word to either side.
    pub fn cut(&self, secured: &str) {
        self.cuts.send(socket_of(secured)).unwrap();
    }

    pub fn traffic(&self, secured: &str) -> Traffic {
        self.fronts.lock().unwrap()[&socket_of(secured)]
    }
}

fn socket_of(url: &str) -> SocketAddr {
    url.split('/').nth(2).unwrap().parse().unwrap()
}

fn acceptor(dir: &Path) -> TlsAcceptor {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=stand-in \
                     -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
                     -keyout tls-key.pem -out tls.pem";
    let made =
        Command::new("openssl").args(arguments.split(' ')).current_dir(dir).output().expect("openssl runs");
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    let certificate = CertificateDer::from_pem_file(dir.join("tls.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(dir.join("tls-key.pem")).unwrap();
    let provider = Arc::new(aws_lc_rs::default_provider());
    let builder =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = builder.with_no_client_auth().with_single_cert(vec![certificate], key);
    TlsAcceptor::from(Arc::new(config.unwrap()))
}

async fn serve<F: Future<Output = Option<()>> + Send + 'static>(
    listener: TcpListener,
    converse: impl Fn(TcpStream) -> F,
) {
    let mut connections = JoinSet::new();
    while let Ok((caller, _)) = listener.accept().await {
        connections.spawn(converse(caller));
    }
}

/// It connects to the stand-ins, and to nothing else.
async fn tunnel(caller: TcpStream, fronts: Fronts) -> Option<()> {
    let mut caller = BufReader::new(caller);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        caller.read_line(&mut head).await.ok().filter(|read| *read > 0)?;
    }
    if !head.contains(&format!(": Basic {}\r\n", STANDARD.encode(CREDENTIALS))) {
        return caller.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await.ok();
    }
    let front: SocketAddr = head.strip_prefix("CONNECT ")?.split(' ').next()?.parse().ok()?;
    fronts.lock().unwrap().get_mut(&front)?.through_the_proxy += 1;
    let mut server = TcpStream::connect(front).await.ok()?;
    caller.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n").await.ok()?;
    copy_bidirectional(&mut caller, &mut server).await.ok().map(drop)
}
