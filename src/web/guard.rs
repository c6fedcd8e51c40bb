//! What is checked of every request, and said in every response, so that no other site can act through a browser.

use std::net::IpAddr;

use http::header::{self, HeaderName, HeaderValue};
use http::{Method, Request, Response, StatusCode};

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                           form-action 'self'; base-uri 'none'";
const PRINTOUT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Page,
    Printout,
    Text,
    /// A file of the program's own, of this type, whose address changes when it does.
    Asset(&'static str),
    Download(&'static str),
}

fn text<'r>(request: &'r Request<Vec<u8>>, name: &str) -> Option<&'r str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or("?"))
}

/// Gives the site's origin as the browser has it, or else why the request is refused.
pub fn admit(request: &Request<Vec<u8>>) -> Result<String, (StatusCode, &'static str)> {
    let authority = text(request, "host").and_then(|host| host.parse::<http::uri::Authority>().ok());
    // Any other name could be one that a stranger has pointed at this machine.
    let is_own =
        |host: &str| host.eq_ignore_ascii_case("localhost") || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let Some(authority) = authority.filter(|authority| is_own(authority.host()) && !authority.as_str().contains('@'))
    else {
        return Err((StatusCode::FORBIDDEN, "Open this by the address that rulekit printed, and not by a name."));
    };
    let origin = format!("http://{authority}");
    let is_foreign = text(request, "origin").is_some_and(|sender| !sender.eq_ignore_ascii_case(&origin))
        || text(request, "sec-fetch-site").is_some_and(|site| !["same-origin", "none"].contains(&site));
    match *request.method() {
        _ if request.body().len() > crate::limits::REQUEST_BYTES => {
            Err((StatusCode::PAYLOAD_TOO_LARGE, "The form is too large."))
        }
        Method::POST if is_foreign => Err((StatusCode::FORBIDDEN, "This came from another site.")),
        Method::GET | Method::HEAD | Method::POST => Ok(origin),
        _ => Err((StatusCode::METHOD_NOT_ALLOWED, "Only GET and POST are understood.")),
    }
}

/// `can_be_framed` lets another page show this one, as an editor does.
pub fn response(status: StatusCode, content: Content, body: Vec<u8>, can_be_framed: bool) -> Response<Vec<u8>> {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    let policy = if content == Content::Printout { PRINTOUT_POLICY } else { PAGE_POLICY };
    set(
        &mut response,
        header::CONTENT_SECURITY_POLICY,
        &if can_be_framed { policy.to_owned() } else { format!("{policy}; frame-ancestors 'none'") },
    );
    let (kind, keeping) = match content {
        Content::Page | Content::Printout => ("text/html; charset=utf-8", "no-store"),
        Content::Text | Content::Download(_) => ("text/plain; charset=utf-8", "no-store"),
        Content::Asset(kind) => (kind, "private, max-age=31536000, immutable"),
    };
    if let Content::Download(name) = content {
        set(&mut response, header::CONTENT_DISPOSITION, &format!("attachment; filename=\"{name}\""));
    }
    set(&mut response, header::CONTENT_TYPE, kind);
    set(&mut response, header::CACHE_CONTROL, keeping);
    set(&mut response, header::X_CONTENT_TYPE_OPTIONS, "nosniff");
    // The address has the key in it. With no referrer at all, a browser would not say where a form came from.
    set(&mut response, header::REFERRER_POLICY, "same-origin");
    response
}

pub fn set(response: &mut Response<Vec<u8>>, name: HeaderName, value: &str) {
    response.headers_mut().extend(HeaderValue::from_str(value).ok().map(|value| (name, value)));
}
