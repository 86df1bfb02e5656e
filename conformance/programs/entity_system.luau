-- An entity-component world with sparse-set storage, in which turrets fire short-lived shots.

local FRAMES = 640
local ARENA = 512

type Entity = number
type Store<T> = { entities: { Entity }, values: { T }, slots: { [Entity]: number } }
type Point = { x: number, y: number }

local function newStore<T>(): Store<T>
    return { entities = {}, values = {}, slots = {} }
end

local function attach<T>(store: Store<T>, entity: Entity, value: T)
    table.insert(store.entities, entity)
    table.insert(store.values, value)
    store.slots[entity] = #store.entities
end

local function get<T>(store: Store<T>, entity: Entity): T
    return store.values[store.slots[entity]]
end

local function detach<T>(store: Store<T>, entity: Entity)
    local slot = store.slots[entity]
    if not slot then
        return
    end
    local last = #store.entities
    store.entities[slot], store.values[slot] = store.entities[last], store.values[last]
    store.slots[store.entities[slot]] = slot
    store.entities[last], store.values[last], store.slots[entity] = nil, nil, nil
end

local positions: Store<Point> = newStore()
local velocities: Store<Point> = newStore()
local lifetimes: Store<{ remaining: number }> = newStore()
local weapons: Store<{ cooldown: number, period: number }> = newStore()
local stores: { Store<any> } = { positions, velocities, lifetimes, weapons }

local lastEntity, bounces = 0, 0

local function spawn(x: number, y: number, speed: number): Entity
    lastEntity += 1
    attach(positions, lastEntity, { x = x, y = y })
    attach(velocities, lastEntity, { x = math.random(-speed, speed), y = math.random(-speed, speed) })
    return lastEntity
end

local function movementSystem()
    for slot, entity in velocities.entities do
        local velocity, position = velocities.values[slot], get(positions, entity)
        position.x += velocity.x * 0.5
        position.y += velocity.y * 0.5
        if position.x < 0 or position.x > ARENA then
            velocity.x = -velocity.x
            bounces += 1
        end
        if position.y < 0 or position.y > ARENA then
            velocity.y = -velocity.y
            bounces += 1
        end
    end
end

local function weaponSystem()
    for slot, entity in weapons.entities do
        local weapon = weapons.values[slot]
        weapon.cooldown -= 1
        if weapon.cooldown <= 0 then
            weapon.cooldown = weapon.period
            local origin = get(positions, entity)
            attach(lifetimes, spawn(origin.x, origin.y, 20), { remaining = math.random(20, 60) })
        end
    end
end

local function lifetimeSystem()
    local expired = {}
    for slot, lifetime in lifetimes.values do
        lifetime.remaining -= 1
        if lifetime.remaining == 0 then
            table.insert(expired, lifetimes.entities[slot])
        end
    end
    for _, entity in expired do
        for _, store in stores do
            detach(store, entity)
        end
    end
end

math.randomseed(2)
for _ = 1, 300 do
    local turret = spawn(math.random(ARENA), math.random(ARENA), 3)
    attach(weapons, turret, { cooldown = math.random(30), period = math.random(15, 40) })
end

local systems = { movementSystem, weaponSystem, lifetimeSystem }
for _ = 1, FRAMES do
    for _, system in systems do
        system()
    end
end

assert(bounces == 6951)
assert(#positions.entities == 758)
