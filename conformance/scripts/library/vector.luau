-- Vectors are values with three single-precision components.
local a, b = vector.create(1, 2, 3), vector.create(-4, 0.5, 6)
print(a, vector.create(1, 2), vector.zero, vector.one, a.x, a.Y, a["z"])
print(a + b, a - b, a * b, a / b, a // b, -a)
print(a * 2, 2 * a, a / 2, 6 / a, a // 2, 7 // a, a * "2", a / 0, -vector.zero)
print(vector.create(0.1, 16777217, 1e39), vector.create(0.1, 0, 0).x, (a * 0.1).z, (a / 3).x)
print(a == vector.create(1, 2, 3), a ~= b, a == vector.create(1, 2, 4))

print(vector.magnitude(a), vector.normalize(a), vector.normalize(vector.zero), vector.dot(a, b), vector.cross(a, b))
print(vector.floor(b), vector.ceil(b), vector.abs(b), vector.sign(b - vector.create(0, 0.5, 0)))
print(vector.min(a, b), vector.max(a, b, vector.one * 2.5), vector.clamp(b, vector.zero, a), vector.lerp(a, b, 0.25))
local x, y, z = vector.create(1, 0, 0), vector.create(0, 1, 0), vector.create(0, 0, 1)
print(vector.angle(x, y), vector.angle(x, y, z), vector.angle(y, x, z), vector.angle(x, x))
print(pcall(vector.clamp, a, a, vector.zero))

-- Every step rounds to single precision.
local position = vector.zero
for _ = 1, 300 do position = position * 0.99 + b * 0.1 end
print(position)
