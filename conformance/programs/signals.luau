-- Signals with connections that come and go, and objects that announce their property changes.

local TICKS = 7200

type Connection = { callback: (...any) -> (), connected: boolean, next: Connection?, signal: any }

local Connection = {}
Connection.__index = Connection

function Connection:disconnect()
    if not self.connected then
        return
    end
    self.connected = false
    local previous = self.signal
    while previous.next ~= self do
        previous = previous.next
    end
    previous.next = self.next
end

local Signal = {}
Signal.__index = Signal

function Signal.new()
    return setmetatable({ next = nil :: Connection? }, Signal)
end

function Signal:connect(callback: (...any) -> ()): any
    self.next = setmetatable({ callback = callback, connected = true, next = self.next, signal = self }, Connection)
    return self.next
end

function Signal:once(callback: (...any) -> ())
    local connection
    connection = self:connect(function(...)
        connection:disconnect()
        callback(...)
    end)
end

function Signal:fire(...: any)
    local connection = self.next
    while connection do
        if connection.connected then
            connection.callback(...)
        end
        connection = connection.next
    end
end

local function observable(properties: { [string]: any }): any
    local changed = Signal.new()
    return setmetatable({ changed = changed }, {
        __index = properties,
        __newindex = function(_, name: string, value: any)
            local old = properties[name]
            if old ~= value then
                properties[name] = value
                changed:fire(name, value, old)
            end
        end,
    })
end

local heartbeat, died = Signal.new(), Signal.new()
local damageSeen, bounty = 0, 0

local function spawnMonster(level: number)
    local monster = observable({ health = 20 + level * 5, mood = "calm" })
    local ticking = heartbeat:connect(function(tick: number)
        monster.health -= tick % 4
    end)
    monster.changed:connect(function(name: string, value: any, old: any)
        if name == "health" then
            damageSeen += old - value
            monster.mood = if value < 15 then "afraid" else "calm"
            if value <= 0 then
                ticking:disconnect()
                died:fire(level)
            end
        end
    end)
    died:once(function(otherLevel: number)
        bounty += math.abs(level - otherLevel)
    end)
end

died:connect(function(level: number)
    spawnMonster(level * 7 % 11 + 1)
end)
for level = 1, 40 do
    spawnMonster(level)
end
for tick = 1, TICKS do
    heartbeat:fire(tick)
end

assert(damageSeen == 432000)
assert(bounty == 33002)
