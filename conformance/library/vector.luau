local function newVector(): vector
    return vector.create(real(), real(), real())
end

local other: vector, low: vector, high: vector = newVector(), -vector.one, vector.one

for _, v in many(1000, newVector) do
    result = vector.abs(v)
    result = vector.ceil(v)
    result = vector.floor(v)
    result = vector.magnitude(v)
    result = vector.normalize(v)
    result = vector.sign(v)
    result = vector.angle(v, other)
    result = vector.cross(v, other)
    result = vector.dot(v, other)
    result = vector.max(v, other)
    result = vector.min(v, other)
    result = vector.clamp(v, low, high)
    result = vector.create(pass, 2, 3)
    result = vector.lerp(v, other, 0.25)
end
