-- 64-bit integers wrap, and have signed and unsigned forms of division and order.
local MIN, MAX = integer.minsigned, integer.maxsigned
print(MIN, MAX, integer.add(MAX, 1i), integer.sub(MIN, 1i), integer.mul(MAX, MAX), integer.neg(MIN))
print(integer.create(2 ^ 53), integer.create(1.5), integer.create(2 ^ 63), integer.create(-2 ^ 63), integer.tonumber(MAX))
for _, text in { "42", " -42 ", "0xff", "9223372036854775807", "9223372036854775808", "1.0", "", "12i" } do
    print(text, integer.fromstring(text), integer.fromstring(text, 16))
end

for _, pair in { { 7i, 2i }, { -7i, 2i }, { 7i, -2i }, { -7i, -2i }, { MIN, -1i }, { 1i, 0i } } do
    for _, name in { "div", "idiv", "rem", "mod", "udiv", "urem", "lt", "ult" } do
        print(name, pair[1], pair[2], pcall(integer[name], pair[1], pair[2]))
    end
end
print(integer.min(3i, -1i, 2i), integer.max(3i, -1i, 9i), integer.clamp(10i, 0i, 5i))
print(integer.band(12i, 10i), integer.bor(12i, 10i, 1i), integer.bxor(12i, 10i), integer.bnot(0i), integer.btest(4i, 3i))
for _, amount in { 0i, 1i, 63i, 64i, -1i, -64i } do
    local x = 0x8000000000000f01i
    print(integer.lshift(x, amount), integer.rshift(x, amount), integer.arshift(x, amount), integer.lrotate(x, amount), integer.rrotate(x, amount))
end
print(integer.extract(0xabcd00000000i, 36i, 8i), integer.replace(0i, -1i, 60i, 4i), integer.countlz(1i), integer.countrz(0i))
print(string.format("%016x %d", integer.bswap(0x0102030405060708i), MIN))
