//! Generates the parser from `lang/syntax/grammar.lalrpop`.

use std::{env, error::Error};

fn main() -> Result<(), Box<dyn Error>> {
    lalrpop::Configuration::new()
        .set_in_dir("lang/syntax")
        .set_out_dir(env::var("OUT_DIR")?)
        .emit_rerun_directives(true)
        .process()
}
