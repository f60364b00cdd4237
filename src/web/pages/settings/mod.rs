//! The Settings page, and a form for each part of the two files.

mod fields;
mod overview;
mod section;

use actix_web::http::StatusCode;
use actix_web::web::{Form, Path, ServiceConfig};
use actix_web::{get, post};
use askama::Template;

use self::fields::Field;
use self::section::Section;
use super::viewer::{Frame, Viewer};
use super::{Page, Stop};
use crate::config::form::{Draft, Entry, Kind};
use crate::domain::base::text::digest;
use crate::domain::review::verdict::Verdict;
use crate::ops::{Edit, Refusal};
use crate::reviews::Effects;
use crate::web::html::filters;
use crate::web::query::Typed;

const EFFECTS_LISTED: usize = 100;

pub fn routes(config: &mut ServiceConfig) {
    config.service((overview::show, open, save));
}

#[derive(Template)]
#[template(path = "pages/setting.html")]
struct FormPage {
    frame: Frame,
    section: Section,
    fields: Vec<Field>,
    /// `None` while its table is not in the file.
    version: Option<String>,
    /// What a new room or team is to be called.
    new_name: String,
    /// What saving would do, with a digest of the form that this was worked out for.
    preview: Option<(Effects, String)>,
    removes: bool,
    refusal: Option<Refusal>,
}

/// A form, before it is shown or saved.
struct Filled {
    section: Section,
    fields: Vec<Field>,
    version: Option<String>,
    new_name: String,
    removes: bool,
}

#[get("/settings/{section}")]
async fn open(viewer: Viewer, kind: Path<String>) -> Page {
    let (mut form, draft) = read(&viewer, &kind, Typed::asked(&viewer.request).get("name")).await?;
    let header = form.section.header(&draft, "");
    if !form.section.is_new(&draft) {
        form.version = Some(draft.version(&header, &form.entries()));
    }
    if form.section != Section::Live {
        return form.show(&viewer, None, None).await;
    }
    form.fields[0].text = "false".to_owned();
    let edit = form.edit(&draft);
    form.preview(&viewer, &edit).await
}

#[post("/settings/{section}")]
async fn save(viewer: Viewer, kind: Path<String>, Form(typed): Form<Typed>) -> Page {
    viewer.check_form(typed.get("token"))?;
    let (mut form, draft) = read(&viewer, &kind, typed.get("name")).await?;
    for field in &mut form.fields {
        field.take(typed.get(&field.input()));
    }
    form.version = typed.all("version").next().map(str::to_owned);
    form.new_name = typed.get("new_name").trim().to_owned();
    form.removes = typed.has("act", "remove") && form.section.removal().is_some();
    if let Some(why) = form.section.refuses_name(&form.new_name) {
        return form.show(&viewer, None, Some(Refusal { why, lines: None })).await;
    }
    let edit = form.edit(&draft);
    if form.section.is_policy() && typed.get("previewed") != form.digest() {
        return form.preview(&viewer, &edit).await;
    }
    match viewer.features.ops.save(edit).await? {
        Ok(()) if form.removes => Ok(viewer.report("/settings", Ok::<_, &str>("Removed.".to_owned()))),
        Ok(()) => Ok(viewer.report("/settings", Ok::<_, &str>("Saved, and in force.".to_owned()))),
        Err(refusal) => form.show(&viewer, None, Some(refusal)).await,
    }
}

/// The form as the file would fill it in.
async fn read(viewer: &Viewer, kind: &str, name: &str) -> Result<(Filled, Draft), Stop> {
    let features = viewer.as_operator()?;
    let missing =
        || Stop::new(StatusCode::NOT_FOUND, "The files have no such setting. It may have been removed.");
    let section = Section::at(kind, name).ok_or_else(missing)?;
    let draft = features.ops.open_file(section.file()).await?;
    if section.is_gone(&draft) {
        return Err(missing());
    }
    let fields = fields::of(&section, &draft, &features.map.providers());
    Ok((Filled { section, fields, version: None, new_name: String::new(), removes: false }, draft))
}

impl Filled {
    fn entries(&self) -> Vec<Entry> {
        self.fields
            .iter()
            .map(|field| Entry { key: field.key, kind: field.kind, text: field.text.clone() })
            .collect()
    }

    fn edit(&self, draft: &Draft) -> Edit {
        Edit {
            file: self.section.file(),
            header: self.section.header(draft, &self.new_name),
            entries: self.entries(),
            version: self.version.clone(),
            removes: self.removes,
        }
    }

    /// What is saved is what was previewed, or it is previewed again.
    fn digest(&self) -> String {
        digest(&format!("{} {:?}", self.removes, self.entries()))
    }

    async fn preview(self, viewer: &Viewer, edit: &Edit) -> Page {
        match viewer.features.ops.preview(edit).await? {
            Ok(effects) => self.show(viewer, Some(effects), None).await,
            Err(refusal) => self.show(viewer, None, Some(refusal)).await,
        }
    }

    async fn show(self, viewer: &Viewer, effects: Option<Effects>, refusal: Option<Refusal>) -> Page {
        let preview = effects.map(|effects| (effects, self.digest()));
        let Self { section, fields, version, new_name, removes } = self;
        let removes = removes && preview.is_some();
        viewer
            .show(|frame| FormPage { frame, section, fields, version, new_name, preview, removes, refusal })
            .await
    }
}

impl FormPage {
    /// Each with its heading, if it has one.
    fn groups(&self) -> Vec<(&'static str, &[Field])> {
        self.fields
            .chunk_by(|one, other| one.group == other.group)
            .map(|group| (group[0].group, group))
            .collect()
    }

    fn listed(&self) -> Vec<&(Verdict, Vec<String>)> {
        self.preview.iter().flat_map(|(effects, _)| &effects.changed).take(EFFECTS_LISTED).collect()
    }

    fn button(&self) -> &'static str {
        match (&self.section, &self.preview) {
            (Section::Live, _) => "Go live",
            (_, Some(_)) if self.removes => "Yes, remove it",
            (section, None) if section.is_policy() => "See what would change",
            _ => "Save",
        }
    }
}

impl Field {
    fn is_secret(&self) -> bool {
        self.kind == Kind::Secret
    }
}
