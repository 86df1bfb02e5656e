-- The `i` suffix makes a 64-bit integer, which is a type of its own.
print(0i, 42i, -42i, 1_000i, 0xffi, 0b101i)
print(9223372036854775807i, -9223372036854775807i, 9007199254740993i)
print(0xffffffffffffffffi, 0x8000000000000000i)
print(type(1i), typeof(1i), tostring(5i), `{6i}`)
print(1i == 1i, 1i == 2i, 1i == 1, 1i ~= 1, 0i == -0i, rawequal(3i, 3i))
print(if 0i then "truthy" else "falsy")

local keyed = { [1] = "number", [1i] = "integer" }
print(keyed[1], keyed[1i], keyed[integer.create(1)], keyed[2i], #keyed)

for _, source in {
    "return 9223372036854775808i",
    "return -9223372036854775808i",
    "return 0x1_0000_0000_0000_0000i",
    "return 1.5i",
    "return 1e3i",
    "return 1ii",
    "return 0b12i",
    "return 0xi",
} do
    local chunk, message = loadstring(source, "=literal")
    print(source, if chunk then chunk() else message)
end
