-- A ray tracer whose points and colours are tables with arithmetic metamethods.

local SIZE = 110

local Vec = {}
Vec.__index = Vec

type Vec = typeof(setmetatable({} :: { x: number, y: number, z: number }, Vec))
type Sphere = { centre: Vec, radius: number, colour: Vec, shine: number }

local function vec(x: number, y: number, z: number): Vec
    return setmetatable({ x = x, y = y, z = z }, Vec)
end

function Vec.__add(a: Vec, b: Vec): Vec
    return vec(a.x + b.x, a.y + b.y, a.z + b.z)
end

function Vec.__sub(a: Vec, b: Vec): Vec
    return vec(a.x - b.x, a.y - b.y, a.z - b.z)
end

function Vec.__mul(a: Vec, scale: number): Vec
    return vec(a.x * scale, a.y * scale, a.z * scale)
end

function Vec.dot(a: Vec, b: Vec): number
    return a.x * b.x + a.y * b.y + a.z * b.z
end

function Vec.unit(a: Vec): Vec
    return a * (1 / math.sqrt(a:dot(a)))
end

local SKY = vec(0.5, 0.7, 1)
local LIGHT = vec(-1, 2, -1):unit()
local SCENE: { Sphere } = {
    { centre = vec(0, -101, 4), radius = 100, colour = vec(0.6, 0.6, 0.5), shine = 0.1 },
    { centre = vec(0, 0, 4), radius = 1, colour = vec(0.9, 0.2, 0.2), shine = 0.5 },
    { centre = vec(-1.8, -0.3, 3.5), radius = 0.7, colour = vec(0.2, 0.8, 0.3), shine = 0.3 },
    { centre = vec(1.6, -0.5, 3), radius = 0.5, colour = vec(0.9, 0.9, 0.9), shine = 0.9 },
}

local function nearestHit(origin: Vec, direction: Vec): (Sphere?, number)
    local nearest, nearestDistance = nil, math.huge
    for _, sphere in SCENE do
        local toCentre = sphere.centre - origin
        local along = toCentre:dot(direction)
        local gap = sphere.radius ^ 2 - (toCentre:dot(toCentre) - along * along)
        if gap >= 0 then
            local distance = along - math.sqrt(gap)
            if distance > 1e-4 and distance < nearestDistance then
                nearest, nearestDistance = sphere, distance
            end
        end
    end
    return nearest, nearestDistance
end

local function trace(origin: Vec, direction: Vec, bounces: number): Vec
    local sphere, distance = nearestHit(origin, direction)
    if not sphere then
        return SKY * (0.6 + 0.4 * direction.y)
    end
    local point = origin + direction * distance
    local normal = (point - sphere.centre):unit()
    local lit = if nearestHit(point, LIGHT) then 0 else math.max(0, normal:dot(LIGHT))
    local colour = sphere.colour * (0.15 + 0.85 * lit)
    if bounces == 0 then
        return colour
    end
    local reflected = direction - normal * (2 * direction:dot(normal))
    return colour * (1 - sphere.shine) + trace(point, reflected, bounces - 1) * sphere.shine
end

local eye, total = vec(0, 0, 0), vec(0, 0, 0)
for row = 1, SIZE do
    for column = 1, SIZE do
        total += trace(eye, vec(column / SIZE - 0.5, 0.5 - row / SIZE, 0.8):unit(), 3)
    end
end

assert(math.round(total.x + total.y + total.z) == 16301)
