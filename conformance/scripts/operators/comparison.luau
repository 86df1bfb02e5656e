-- Equality and order within and across types.
local nan = 0 / 0
for _, pair in { { 1, 2 }, { 2, 2 }, { 0, -0 }, { nan, nan }, { nan, 1 }, { -math.huge, math.huge } } do
    local a, b = pair[1], pair[2]
    print(a < b, a <= b, a > b, a >= b, a == b, a ~= b, not (a < b), not (a >= b), a < 2, 2 <= a, a == 0)
    print(if a < b then 1 else 0, if not (a <= b) then 1 else 0, if not (a > 1) then 1 else 0)
end

for _, pair in { { "a", "b" }, { "a", "B" }, { "", "a" }, { "ab", "a" }, { "10", "9" }, { "a\0b", "a\0c" }, { "a", "a\0" }, { "\255", "z" } } do
    print(pair[1] < pair[2], pair[1] <= pair[2], pair[1] == pair[2])
end

local shared = {}
print(1 == "1", nil == false, 0 == false, {} == {}, shared == shared, print == print, "a" .. "b" == "ab")
print(buffer.create(1) == buffer.create(1), vector.zero == vector.create(-0, 0, 0))
local unequal = vector.create(nan, 0, 0)
print(unequal == unequal, rawequal(unequal, unequal), rawequal(nan, nan))
