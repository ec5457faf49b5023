//! Writes the JavaScript that loads a module. It builds much faster than wasm-bindgen's own command, and always has
//! the version that the module was built with.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let (module, folder) = arguments.next().zip(arguments.next()).ok_or("usage: authlens-bindgen MODULE FOLDER")?;
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    Ok(bindgen.input_path(module).web(true)?.typescript(true).remove_name_section(true).generate(folder)?)
}
