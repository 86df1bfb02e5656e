-- 32-bit operations, whose operands wrap.
print(bit32.band(), bit32.bor(), bit32.bxor(), bit32.btest(), bit32.bnot(0))
print(bit32.band(0xff0, 0x0ff, 0x3c), bit32.bor(1, 2, 4, 8, 16), bit32.bxor(5, 3, 1), bit32.btest(1, 2), bit32.btest(3, 2, 6))
for _, value in { -1, 2 ^ 31, 2 ^ 32, 2 ^ 32 + 5, -2 ^ 32 - 5, 2 ^ 53 + 2, 3.9, -3.9, "0x10" } do
    print(bit32.bor(value), bit32.countlz(value), bit32.countrz(value), bit32.byteswap(value))
end
for _, amount in { 0, 1, 4, 31, 32, 33, 64, -1, -31, -32 } do
    local x = 0x80000f01
    print(amount, bit32.lshift(x, amount), bit32.rshift(x, amount), bit32.arshift(x, amount), bit32.lrotate(x, amount), bit32.rrotate(x, amount))
end
print(bit32.extract(0xabcd, 4, 8), bit32.extract(2 ^ 31, 31), bit32.extract(-1, 0, 32))
print(bit32.replace(0xabcd, 0x1ff, 4, 8), bit32.replace(0, 1, 31), bit32.replace(5, -1, 0, 32))
print(pcall(bit32.extract, 1, 30, 3))
print(pcall(bit32.replace, 1, 1, 0, 0))
