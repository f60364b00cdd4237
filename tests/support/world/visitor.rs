//! Somebody on the pages, without a browser.

use std::net::SocketAddr;

use reqwest::redirect::Policy;
use reqwest::{Client, Response};

use super::{ADMIN_TOKEN, World};

pub struct Visitor {
    http: Client,
    site: String,
    cookies: String,
}

fn client() -> Client {
    Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none()).build().unwrap()
}

fn cookies(response: &Response) -> String {
    let set = response.headers().get_all("set-cookie").iter();
    set.map(|cookie| cookie.to_str().unwrap().split(';').next().unwrap()).collect::<Vec<_>>().join("; ")
}

impl World {
    /// With GitHub. If they are turned away, every page sends them back to sign in.
    pub async fn sign_in(&self, login: &str) -> Visitor {
        self.github.state().site.visitor = login.into();
        let http = client();
        let onward = |response: &Response| http.get(response.headers()["location"].to_str().unwrap());
        let start = http.get(self.url() + "/sign-in/github").send().await.unwrap();
        let at_github = onward(&start).send().await.unwrap();
        let back = onward(&at_github).header("cookie", cookies(&start)).send().await.unwrap();
        Visitor { site: self.url(), cookies: cookies(&back), http }
    }

    /// By a link from chat: they open it, and press its button.
    pub async fn follow_sign_in_link(&self, link: &str) -> Visitor {
        let (http, code) = (client(), link.rsplit_once("code=").unwrap().1);
        assert!(http.get(link).send().await.unwrap().text().await.unwrap().contains(code));
        let form = http.post(self.url() + "/sign-in/link").form(&[("code", code)]);
        Visitor { site: self.url(), cookies: cookies(&form.send().await.unwrap()), http }
    }

    /// With the admin token.
    pub async fn sign_in_as_operator(&self) -> Visitor {
        let http = client();
        let form = http.post(self.url() + "/sign-in").form(&[("token", ADMIN_TOKEN)]);
        Visitor { site: self.url(), cookies: cookies(&form.send().await.unwrap()), http }
    }
}

impl Visitor {
    /// The same session, at another replica.
    pub fn at(&self, replica: SocketAddr) -> Self {
        Self { http: self.http.clone(), site: format!("http://{replica}"), cookies: self.cookies.clone() }
    }

    pub async fn get(&self, path: &str) -> String {
        self.http
            .get(format!("{}{path}", self.site))
            .header("cookie", &self.cookies)
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
    }

    /// Sends a form with its token. Gives the page that answers it, or what the next page would say.
    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> String {
        self.send(&self.token().await, path, fields).await
    }

    /// That of one showing of a page.
    pub async fn token(&self) -> String {
        let page = self.get("/queue").await;
        let rest = page.split(r#"name="token" value=""#).nth(1).unwrap_or_default();
        rest.split('"').next().unwrap().to_owned()
    }

    pub async fn send(&self, token: &str, path: &str, fields: &[(&str, &str)]) -> String {
        let form =
            self.http.post(format!("{}{path}", self.site)).form(&[fields, &[("token", token)]].concat());
        let response = form.header("cookie", &self.cookies).send().await.unwrap();
        cookies(&response).replace("%20", " ") + response.text().await.unwrap().as_str()
    }
}
