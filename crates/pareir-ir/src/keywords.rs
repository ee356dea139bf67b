/// Declares an enum together with each variant's spelling, so that a new keyword is one row.
/// A row may also give the number that stands for the variant in bitcode.
macro_rules! keywords {
    ($(#[$meta:meta])* pub enum $name:ident { $($variant:ident = $text:literal => $code:literal,)* }) => {
        keywords! { $(#[$meta])* pub enum $name { $($variant = $text,)* } }

        impl $name {
            #[inline]
            pub fn code(self) -> u64 {
                match self {
                    $(Self::$variant => $code,)*
                }
            }

            /// The first variant that has this number.
            #[inline]
            #[allow(unreachable_patterns)]
            pub fn from_code(code: u64) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
    ($(#[$meta:meta])* pub enum $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The first variant that has this spelling.
            #[inline]
            #[allow(unreachable_patterns)]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                match word {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }

            #[inline]
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => const { $crate::keywords::as_text($text) },)*
                }
            }
        }
    };
}

pub(crate) const fn as_text(keyword: &'static [u8]) -> &'static str {
    match std::str::from_utf8(keyword) {
        Ok(text) => text,
        Err(_) => panic!("keywords are ASCII"),
    }
}
