//! The game master's page of links, and what can be changed there.

use qrcodegen::{QrCode, QrCodeEcc};
use serde_json::{Value as Json, json};

use super::seats::{Leave, Seats};
use super::store::Moment;
use crate::diagnostic::Report;
use crate::web::host::Host;
use crate::web::keys::Secret;
use crate::web::params::Params;

/// A reader needs this many light squares around a code.
const MARGIN: i32 = 4;

/// The rows of a QR code for some text, with its margin. A square that is `true` is dark.
pub fn qr_code(text: &str) -> Vec<Vec<bool>> {
    let Ok(code) = QrCode::encode_text(text, QrCodeEcc::Low) else { return Vec::new() };
    let span = -MARGIN..code.size() + MARGIN;
    span.clone().map(|y| span.clone().map(|x| code.get_module(x, y)).collect()).collect()
}

/// The size of a code, and its dark squares as the strokes of an SVG path.
fn drawn(text: &str) -> (usize, String) {
    let (rows, mut path) = (qr_code(text), String::new());
    for (y, row) in rows.iter().enumerate() {
        path += &format!("M0 {y}.5");
        path.extend(
            row.chunk_by(PartialEq::eq)
                .map(|run| if run[0] { format!("h{}", run.len()) } else { format!("m{} 0", run.len()) }),
        );
    }
    (rows.len(), path)
}

/// Each key that is in use: what a form calls it, whose it is, and the key. The game master's is first.
pub fn all(seats: &Seats, moment: &Moment) -> Vec<(String, String, Secret)> {
    let own = [("master", "Game master", seats.master), ("invitation", "New players", seats.invitation)];
    let players = moment.company.iter().filter(|member| !member.retired);
    let players =
        players.filter_map(|member| Some((member.number.to_string(), member.name.clone(), seats.seat_of(member)?.key)));
    own.into_iter().map(|(id, name, key)| (id.to_owned(), name.to_owned(), key)).chain(players).collect()
}

/// With `id`, the page of that one link and its code.
pub fn page(seats: &Seats, moment: &Moment, id: Option<&str>, origin: &str, host: &dyn Host) -> Json {
    let address = host.address();
    let link = |(own, name, key): (String, String, Secret)| {
        let address = format!("{}/{key}/", address.as_deref().unwrap_or(origin));
        json!({ "code": id.map(|_| drawn(&address)), "id": own, "name": name, "address": address })
    };
    let links: Vec<Json> =
        all(seats, moment).into_iter().filter(|(own, ..)| id.is_none_or(|id| id == own)).map(link).collect();
    let leave = Leave::ALL
        .map(|leave| json!({ "id": leave, "words": leave.in_words(), "is_given": seats.leave.contains(&leave) }));
    json!({ "links": links, "leave": leave, "is_on_network": address.is_some() })
}

/// Renews a key, or gives or takes back some leave.
pub fn change(seats: &mut Seats, params: &Params, host: &dyn Host) -> Result<(), Report> {
    if let Some(leave) = Leave::ALL.into_iter().find(|leave| json!(leave) == params.text("leave")) {
        seats.leave.retain(|&given| given != leave);
        seats.leave.extend(params.has("give").then_some(leave));
    }
    // The old key is named, so that a request which is sent again renews nothing.
    let Some(old) =
        params.text("renew").trim_end_matches('/').rsplit('/').next().and_then(|key| key.parse::<Secret>().ok())
    else {
        return Ok(());
    };
    let new = Secret::new(host)?;
    seats.seats.iter_mut().filter(|seat| seat.key == old).for_each(|seat| (seat.key, seat.joined) = (new, None));
    [&mut seats.master, &mut seats.invitation].into_iter().filter(|key| **key == old).for_each(|key| *key = new);
    Ok(())
}
