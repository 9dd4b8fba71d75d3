//! Has a new template file embedded, which the compiler would not notice by itself.

fn main() {
    println!("cargo::rerun-if-changed=templates");
}
