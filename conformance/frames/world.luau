-- A game's world, as a function that plays it. Each resume is one frame, which moves some of the entities, makes
-- garbage that dies within the frame, and replaces old entities with new ones. The first resume builds the world.

type Item = { kind: string, count: number }

type Entity = {
    name: string,
    position: vector,
    velocity: vector,
    stats: { health: number, armour: number, level: number },
    inventory: { Item },
    path: { number },
}

local ENTITIES: number = 250_000
local MOVED: number = 2000
local EVENTS: number = 1500
local REPLACED: number = 500
local KINDS: { string } = { "sword", "shield", "potion", "arrow", "coin" }

local state: number = 1

local function pick(limit: number): number
    state = state * 48_271 % 2_147_483_647
    return state % limit + 1
end

-- With `notes`, four of each entity's tables are keys of it.
local function play(notes: { [any]: number }?)
    local born: number = 0

    local function spawn(): Entity
        born += 1
        local entity: Entity = {
            name = `entity {born}`,
            position = vector.create(pick(1000), 0, pick(1000)),
            velocity = vector.create(pick(9) - 5, 0, pick(9) - 5),
            stats = { health = 100, armour = pick(50), level = pick(20) },
            inventory = { { kind = KINDS[pick(5)], count = pick(9) }, { kind = KINDS[pick(5)], count = 1 } },
            path = { pick(99), pick(99), pick(99), pick(99) },
        }
        if notes then
            notes[entity], notes[entity.stats], notes[entity.inventory], notes[entity.path] = born, 1, 2, 3
        end
        return entity
    end

    local world: { Entity } = {}
    for slot = 1, ENTITIES do
        world[slot] = spawn()
    end

    local checksum: number, cursor: number = 0, 0
    while true do
        coroutine.yield(checksum)

        for _ = 1, MOVED do
            cursor = cursor % ENTITIES + 1
            local entity: Entity = world[cursor]
            entity.position += entity.velocity / 60
        end

        local events: { any } = {}
        for index = 1, EVENTS do
            local target: Entity = world[(cursor + index) % ENTITIES + 1]
            local damage: number = pick(30)
            events[index] = {
                at = { x = target.position.x, z = target.position.z },
                text = if index % 8 == 0 then `{target.name} takes {damage}` else nil,
                apply = function(): number
                    target.stats.health -= damage / target.stats.armour
                    return if notes then notes[target.stats] else 1
                end,
            }
        end
        for _, event in events do
            checksum += event.apply() + #(event.text or "")
        end

        for _ = 1, REPLACED do
            world[pick(ENTITIES)] = spawn()
        end
    end
end
