#![allow(clippy::unwrap_used)]

#[test]
fn every_preset_parses() {
    for preset in brain_rest::PRESETS {
        assert_eq!(preset.definition().unwrap().name(), Some(preset.name));
    }
    brain_rest::Definition::parse("starter", &brain_rest::starter("https://api.example.com").unwrap()).unwrap();
}
