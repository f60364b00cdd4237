//! Takes the gateway through a proxy. twilight's shard connects by itself and knows of none, so it is given
//! an address on loopback, behind which a connection to Discord is already open.

use std::io;
use std::net::Ipv4Addr;

use reqwest::Upgraded;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use twilight_gateway::API_VERSION;
use url::Url;

use crate::chat::{ChatError, DEADLINE, websocket};

const HANDSHAKE_LIMIT: u64 = 8 << 10;
const CLOSE_FRAME: [u8; 2] = [0x88, 0];

/// Carries one connection, and closes it when it is dropped.
pub struct Bridge {
    /// For the shard. Its path is unguessable, so that no other program on this machine gets the connection.
    pub address: String,
    _task: AbortOnDropHandle<io::Result<()>>,
}

impl Bridge {
    pub async fn to(gateway: &Url) -> Result<Self, ChatError> {
        let mut gateway = gateway.clone();
        gateway.set_query(Some(&format!("v={API_VERSION}&encoding=json")));
        let opened = timeout(DEADLINE, websocket::open(&gateway)).await;
        let discord = opened.map_err(|_| ChatError::no_socket("timed out"))??;
        Self::offer(discord).await.map_err(|error| ChatError::no_socket(&error.to_string()))
    }

    async fn offer(discord: Upgraded) -> io::Result<Self> {
        let mut secret = [0; 16];
        aws_lc_rs::rand::fill(&mut secret)
            .map_err(|_| io::Error::other("the system gives no random numbers"))?;
        let path = hex::encode(secret);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = format!("ws://{}/{path}", listener.local_addr()?);
        let task = tokio::spawn(async move {
            let mut shard = loop {
                let (caller, _) = listener.accept().await?;
                if let Ok(Ok(shard)) = timeout(DEADLINE / 10, shake_hands(caller, &path)).await {
                    break shard;
                }
            };
            drop(listener);
            let (mut from_discord, mut to_discord) = tokio::io::split(discord);
            let (mut from_shard, mut to_shard) = shard.split();
            tokio::select! {
                _ = copy(&mut from_discord, &mut to_shard) => {}
                _ = copy(&mut from_shard, &mut to_discord) => {}
            }
            // After a bare end the shard would connect again by itself, and past the proxy.
            to_shard.write_all(&CLOSE_FRAME).await
        });
        Ok(Self { address, _task: AbortOnDropHandle::new(task) })
    }
}

/// An error unless the caller asks for a WebSocket at `path`.
async fn shake_hands(mut caller: TcpStream, path: &str) -> io::Result<TcpStream> {
    let mut lines = BufReader::new((&mut caller).take(HANDSHAKE_LIMIT)).lines();
    let asked = lines.next_line().await?.unwrap_or_default();
    if !asked.starts_with(&format!("GET /{path}/")) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut key = String::new();
    while let Some(line) = lines.next_line().await?
        && let Some((name, value)) = line.split_once(':')
    {
        if name.eq_ignore_ascii_case("sec-websocket-key") {
            value.trim().clone_into(&mut key);
        }
    }
    let answer = format!(
        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
         Sec-WebSocket-Accept: {}\r\n\r\n",
        websocket::acceptance(&key)
    );
    caller.write_all(answer.as_bytes()).await?;
    Ok(caller)
}
