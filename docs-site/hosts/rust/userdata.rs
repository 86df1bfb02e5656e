//! Lets scripts make and use values of a Rust type.

use luwu::{Error, Luwu, MetaMethod, Userdata, UserdataFields, UserdataMethods};

struct Lamp {
    oil: u32,
}

impl Userdata for Lamp {
    fn add_fields(fields: &mut UserdataFields<Self>) {
        fields.add_field_method_get("oil", |_, lamp| Ok(lamp.oil));
    }

    fn add_methods(methods: &mut UserdataMethods<Self>) {
        methods.add_method_mut("burn", |_, lamp, hours: u32| {
            lamp.oil = lamp.oil.checked_sub(hours).ok_or_else(|| Error::runtime("not enough oil"))?;
            Ok(())
        });
        methods.add_meta_method(MetaMethod::ToString, |_, lamp, ()| Ok(format!("a lamp with {} oil", lamp.oil)));
    }
}

const SCRIPT: &str = "
    const lamp = newLamp(10)
    lamp:burn(4)
    print(typeof(lamp), lamp.oil, lamp)
    print(pcall(lamp.burn, lamp, 7))
";

fn main() -> luwu::Result<()> {
    let luwu = Luwu::new();
    luwu.globals()?.set("newLamp", luwu.create_function(|_, oil: u32| Ok(Lamp { oil }))?)?;
    luwu.load(SCRIPT).exec()
}
