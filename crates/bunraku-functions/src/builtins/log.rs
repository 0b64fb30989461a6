//! One function for each log level.

use super::Overloads;
use crate::{Host, builtin};
use bunraku_value::{Level, Value};

pub const OVERLOADS: Overloads = &[DEBUG, INFO, NOTICE, WARNING, ERR, ALERT, EMERG, CRIT];

macro_rules! loggers {
    ($($name:ident => $level:ident),*) => {$(
        #[builtin]
        fn $name(host: &mut dyn Host, values: &[Value]) {
            host.log(Level::$level, values.iter().map(Value::to_string).collect::<Vec<_>>().join(" "));
        }
    )*};
}

loggers! {
    debug => Debug, info => Info, notice => Notice, warning => Warning,
    err => Err, alert => Alert, emerg => Emerg, crit => Crit
}
