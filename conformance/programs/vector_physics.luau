-- A cloth of particles and springs falls over a sphere, using the built-in vector type.

local STEPS = 580
local SIDE = 16
local SPACING = 0.25
local TIME_STEP = 1 / 60
local GRAVITY = vector.create(0, -9.81, 0)
local WIND = vector.create(0.6, 0, 0.2)

type Particle = { position: vector, previous: vector, pinned: boolean }
type Spring = { a: Particle, b: Particle, restLength: number }

local sphere = { centre = vector.create(1.9, -1.6, 0.8), radius = 1 }
local particles: { Particle } = {}
local springs: { Spring } = {}

local function connect(a: Particle, b: Particle)
    table.insert(springs, { a = a, b = b, restLength = vector.magnitude(a.position - b.position) })
end

for row = 0, SIDE - 1 do
    for column = 0, SIDE - 1 do
        local position = vector.create(column * SPACING, 0, row * SPACING)
        local particle = { position = position, previous = position, pinned = row == 0 and column % 5 == 0 }
        if column > 0 then
            connect(particle, particles[#particles])
        end
        if row > 0 then
            connect(particle, particles[#particles - SIDE + 1])
        end
        table.insert(particles, particle)
    end
end

local function integrate()
    for _, particle in particles do
        if particle.pinned then
            continue
        end
        local velocity = (particle.position - particle.previous) * 0.98
        particle.previous = particle.position
        particle.position += velocity + (GRAVITY + WIND) * (TIME_STEP * TIME_STEP)
    end
end

local function relaxSprings()
    for _, spring in springs do
        local a, b = spring.a, spring.b
        local offset = b.position - a.position
        local length = vector.magnitude(offset)
        local correction = offset * ((length - spring.restLength) / length * 0.5)
        if not a.pinned then
            a.position += correction
        end
        if not b.pinned then
            b.position -= correction
        end
    end
end

local function collide()
    for _, particle in particles do
        local offset = particle.position - sphere.centre
        if vector.dot(offset, offset) < sphere.radius * sphere.radius then
            particle.position = sphere.centre + vector.normalize(offset) * sphere.radius
        end
    end
end

for _ = 1, STEPS do
    integrate()
    for _ = 1, 3 do
        relaxSprings()
    end
    collide()
end

local totalHeight = 0
for _, particle in particles do
    totalHeight += particle.position.y
end

assert(math.round(totalHeight) == -427)
