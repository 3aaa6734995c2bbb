//! What each route promises. A new route in [`ROUTES`] needs a line in [`Terms::of`].

use mountain_goat_driver::Chapter;
use mountain_goat_interpreter::Liberties;

use super::Profile;
use crate::support::ROUTES;

/// IEEE 754 to the bit, but for `exp` and `log`: LLVM's folder and the C library may differ.
pub const PLAIN: Liberties = Liberties { ulps: 1, reorder: false, contract: false };

/// What vectorized code needs.
pub const FAST: Liberties = Liberties { ulps: 4, reorder: true, contract: true };

pub struct Terms {
    pub liberties: Liberties,
    /// Whether a program that ends well has freed all that it allocated.
    pub frees: bool,
    /// The kinds of program that it is tested on.
    pub profiles: &'static [Profile],
}

impl Terms {
    fn of(route: &str) -> Self {
        use Profile::*;
        match route {
            "ch04" => Self { liberties: PLAIN, frees: false, profiles: &[Small, Long] },
            "ch05" => Self { liberties: PLAIN, frees: true, profiles: &[Small, Long, Wide] },
            "ch07" => Self { liberties: PLAIN, frees: true, profiles: &[Small, Long, Wide] },
            "ch08" => Self { liberties: FAST, frees: true, profiles: &[Small, Long, Wide] },
            _ => panic!("{route} needs its terms in {}", file!()),
        }
    }
}

pub struct Route {
    pub name: &'static str,
    pub chapter: Chapter,
    pub terms: Terms,
}

impl Route {
    pub fn all() -> impl Iterator<Item = Self> {
        let route = |&(name, chapter): &snapshots::Named| Self {
            name,
            chapter: chapter(),
            terms: Terms::of(name),
        };
        ROUTES.iter().map(route)
    }
}
