-- Numbers to text and back, on both sides of each change of layout.

for power = -9, 23 do
    local x = tonumber(`1e{power}`)
    print(x, -x * 1.5, x * 1.2345678901234567, x * (1 - 2 ^ -53))
end
print(2 ^ 53, 2 ^ 53 + 2, -2 ^ 63, 2 ^ 64, 1e100, 1.5e-100, 5e-324, 1.7976931348623157e308, 999999999999999.9)

local texts = "0 -0 +0 -0.0 007 1. .5 -.5 1.2.3 1..2 - + -+1 12a 1e2 0x10 1_0 i inf -Infinity n nan z -z 0.1 0.3"
    .. " 999999999999999 9999999999999999 0.0000000000001 1234567.8901234 1234567.89012345 9007199254740993"
for _, text in string.split(texts, " ") do
    print(text, tonumber(text), tonumber(text .. " "), tonumber(" " .. text), tonumber(text .. "\0z"))
end

local bits, state, digest = buffer.create(8), 1, 0
local function draw()
    state = state * 48_271 % 2_147_483_647
    return state
end
for round = 1, 1500 do
    buffer.writeu32(bits, 0, draw() * 2 + round)
    buffer.writeu32(bits, 4, draw() % 0x7ff00000)
    local decimal = `{draw() % 10 ^ (round % 8)}.{draw() % 10 ^ (round % 7)}`
    local text = `{buffer.readf64(bits, 0)} {draw() / 10 ^ (round % 18)} {string.format("%.17g", tonumber(decimal))}`
    for index = 1, #text do
        digest = (digest * 31 + string.byte(text, index)) % 1_000_000_007
    end
end
print(digest)
