//! The people of the roster, and a form for each.

use actix_web::web::Form;
use actix_web::{get, post};
use askama::Template;
use strum::VariantArray;

use super::viewer::{Frame, Viewer};
use super::{Page, words};
use crate::config::roster::edit::Unsaved;
use crate::config::roster::form::{Fields, PERSON_KEYS, PersonForm, STAND_KEYS};
use crate::domain::base::provider::Provider;
use crate::domain::people::map::{Map, eligible};
use crate::domain::people::roster::Entity;
use crate::web::html::filters;
use crate::web::query::Typed;

const LISTED: usize = 200;

#[derive(Template)]
#[template(path = "pages/people.html")]
struct ListPage {
    frame: Frame,
    typed: Typed,
    rows: Vec<Row>,
    count: usize,
}

struct Row {
    person: Entity,
    stand: Option<String>,
    /// A tone, and what sets them apart.
    note: Option<(&'static str, &'static str)>,
}

#[derive(Template)]
#[template(path = "pages/person.html")]
struct PersonPage {
    frame: Frame,
    form: PersonForm,
    /// The name and the version that the file has, if it has them.
    earlier: Option<(String, String)>,
    providers: Vec<Provider>,
    places: String,
    /// Of this year and the next.
    days_off: Vec<String>,
    unsaved: Option<Unsaved>,
}

impl PersonPage {
    /// With a blank range to fill in.
    fn leave(&self) -> Vec<(&str, &str)> {
        [self.form.person.leave(), vec![("", "")]].concat()
    }
}

#[get("/people")]
pub async fn list(viewer: Viewer) -> Page {
    let (context, typed) = (viewer.as_operator()?.map.context().await?, Typed::asked(&viewer.request));
    let (map, sought) = (&context.map, typed.get("search").trim().to_lowercase());
    let named =
        map.called(&sought).or(map.called(typed.get("search"))).and_then(|entity| map.person_of(entity)).ok();
    let matches = |person: &&Entity| {
        person.name.as_str().to_lowercase().contains(&sought)
            || named.is_some_and(|named| named.name == person.name)
    };
    let people: Vec<_> =
        map.entities().iter().filter(|entity| entity.person().is_some()).filter(matches).collect();
    let rows = people.iter().take(LISTED).map(|person| row(map, person)).collect();
    viewer.show(|frame| ListPage { frame, typed, rows, count: people.len() }).await
}

fn row(map: &Map, person: &Entity) -> Row {
    let note = match eligible(person) {
        Err(_) if !person.active => Some(("plain", "inactive")),
        Err(cause) => Some(("bad", cause.problem())),
        Ok(_) => map.stated().named(&person.name).is_err().then_some(("info", "linked or imported")),
    };
    Row { person: person.clone(), stand: map.stand_of(person).ok().map(|stand| stand.name.to_string()), note }
}

#[get("/people/edit")]
pub async fn edit(viewer: Viewer) -> Page {
    let (form, is_listed) =
        viewer.as_operator()?.people.person_form(Typed::asked(&viewer.request).get("who")).await?;
    let earlier = is_listed.then(|| (form.person.get("name").to_owned(), form.version()));
    show(&viewer, form, earlier, None).await
}

#[post("/people/edit")]
pub async fn save(viewer: Viewer, Form(typed): Form<Typed>) -> Page {
    viewer.check_form(typed.get("token"))?;
    let ranges = typed
        .all("from")
        .zip(typed.all("until"))
        .filter(|(from, until)| !(from.is_empty() && until.is_empty()));
    let away = ranges.map(|(from, until)| format!("{from}..{until}")).collect::<Vec<_>>().join(", ");
    let form = PersonForm {
        person: Fields::new(&PERSON_KEYS, |key| {
            if key == "away" { away.clone() } else { typed.get(key).to_owned() }
        }),
        stand: Fields::new(&STAND_KEYS, |key| typed.get(&format!("stand_{key}")).to_owned()),
    };
    let earlier = typed.all("was").next().map(|name| (name.to_owned(), typed.get("version").to_owned()));
    match viewer.as_operator()?.people.save_person(earlier.clone(), form.clone()).await? {
        Ok(()) => {
            Ok(viewer.report("/people", Ok::<_, &str>(format!("{} is saved.", form.person.get("name")))))
        }
        Err(unsaved) => show(&viewer, form, earlier, Some(unsaved)).await,
    }
}

async fn show(
    viewer: &Viewer,
    form: PersonForm,
    earlier: Option<(String, String)>,
    unsaved: Option<Unsaved>,
) -> Page {
    let (context, providers) =
        (viewer.features.map.context().await?, viewer.features.map.providers().to_vec());
    let rooms = context.map.rooms().iter().take(10).map(|room| room.name.to_string());
    let places: Vec<_> = rooms.chain(providers.iter().map(|provider| format!("dm:{provider}"))).collect();
    let saved =
        earlier.as_ref().and_then(|(name, _)| context.map.named(&name.as_str().into()).ok()?.person());
    let days_off = saved
        .map_or_else(Vec::new, |person| person.calendar.holidays_in_sight(viewer.features.storage.now()));
    let days_off = days_off.iter().map(|day| day.strftime("%a %-d %b %Y").to_string()).collect();
    viewer
        .show(|frame| PersonPage {
            frame,
            form,
            earlier,
            providers,
            places: places.join(", "),
            days_off,
            unsaved,
        })
        .await
}
