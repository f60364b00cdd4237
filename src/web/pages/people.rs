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
use crate::web::html::{self, filters};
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
    opened: Opened,
    providers: Vec<Provider>,
    places: String,
    /// Of this year and the next.
    days_off: Vec<String>,
    unsaved: Option<Unsaved>,
}

/// What a form carries unseen, from its opening to its saving.
struct Opened {
    /// The name and the version that the file has, if it has them.
    earlier: Option<(String, String)>,
    shown_stand: String,
    /// Where the viewer came from.
    next: String,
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
    let asked = Typed::asked(&viewer.request);
    let (form, version) = viewer.as_operator()?.people.person_form(asked.get("who")).await?;
    let opened = Opened {
        earlier: version.map(|version| (form.person.get("name").to_owned(), version)),
        shown_stand: form.stand.get("name").to_owned(),
        next: next(&asked),
    };
    show(&viewer, form, opened, None).await
}

fn next(typed: &Typed) -> String {
    match typed.get("next") {
        "" => "/people".to_owned(),
        next => html::local(next).to_owned(),
    }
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
    let opened = Opened {
        earlier: typed.all("was").next().map(|name| (name.to_owned(), typed.get("version").to_owned())),
        shown_stand: typed.get("shown_stand").to_owned(),
        next: next(&typed),
    };
    let people = &viewer.as_operator()?.people;
    match people.save_person(opened.earlier.clone(), &opened.shown_stand, form.clone()).await? {
        Ok(()) => {
            Ok(viewer.report(&opened.next, Ok::<_, &str>(format!("{} is saved.", form.person.get("name")))))
        }
        Err(unsaved) => show(&viewer, form, opened, Some(unsaved)).await,
    }
}

async fn show(viewer: &Viewer, form: PersonForm, opened: Opened, unsaved: Option<Unsaved>) -> Page {
    let (context, providers) = (viewer.features.map.context().await?, viewer.features.map.providers());
    let rooms = context.map.rooms().iter().take(10).map(|room| room.name.to_string());
    let places: Vec<_> = rooms.chain(providers.iter().map(|provider| format!("dm:{provider}"))).collect();
    let saved =
        opened.earlier.as_ref().and_then(|(name, _)| context.map.named(&name.as_str().into()).ok()?.person());
    let days_off = saved
        .map_or_else(Vec::new, |person| person.calendar.holidays_in_sight(viewer.features.storage.now()));
    let days_off = days_off.iter().map(|day| day.strftime("%a %-d %b %Y").to_string()).collect();
    viewer
        .show(|frame| PersonPage {
            frame,
            form,
            opened,
            providers,
            places: places.join(", "),
            days_off,
            unsaved,
        })
        .await
}
