-- Seeded random numbers and noise give Luau's values, since games generate worlds from them.
for _, seed in { 0, 1, 42, -7, 2 ^ 31 - 1, 3.9 } do
    math.randomseed(seed)
    print(math.random(), math.random(), math.random(6), math.random(-5, 5), math.random(1e9), math.random(3, 3))
    print(math.random(-2 ^ 31, 2 ^ 31 - 2), coroutine.wrap(math.random)(100))
end
print(pcall(math.random, 0))
print(pcall(math.random, 5, 4))
print(pcall(math.random, -2 ^ 31, 2 ^ 31 - 1))
print(pcall(math.random, 1, 2, 3))

for step = -12, 12 do
    local x = step * 0.37
    print(math.noise(x), math.noise(x, 1.3), math.noise(0.2, x, x * x), math.noise(x * 1000, 300.5, -x))
end
print(math.noise(1, 2, 3), math.noise(0.5) == math.noise(256.5), math.noise(1e6 + 0.3, 0.1))
