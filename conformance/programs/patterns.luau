-- Parses a web server's log with string patterns, then fills in a summary template.

local PASSES = 18

local METHODS = { "GET", "GET", "GET", "POST", "DELETE" }
local PATHS = { "/", "/shop/items/%d", "/users/%d/avatar.png", "/search?q=iron%%20sword&page=%d", "/api/v2/match?id=%d&mode=ranked" }
local AGENTS = { "Mozilla/5.0 (X11; Linux (x86_64))", "GameClient/3.12 (console)", "  curl/8.5  " }
local STATUSES = { 200, 200, 200, 304, 404, 500 }

local function makeLog(count: number): string
    local lines = {}
    for index = 1, count do
        lines[index] = string.format(
            '10.0.%d.%d [12:%02d:%02d] "%s %s" %d %d "%s"',
            math.random(255),
            math.random(255),
            index // 60 % 60,
            index % 60,
            METHODS[math.random(#METHODS)],
            PATHS[math.random(#PATHS)]:format(math.random(9999)),
            STATUSES[math.random(#STATUSES)],
            math.random(50000),
            AGENTS[math.random(#AGENTS)]
        )
    end
    return table.concat(lines, "\n")
end

local function trim(text: string): string
    return text:match("^%s*(.-)%s*$") :: string
end

local function unescape(text: string): string
    return (text:gsub("%%(%x%x)", function(code)
        return string.char(tonumber(code, 16) :: number)
    end))
end

local function summarise(log: string): string
    local totals = { bytes = 0, failures = 0, images = 0, query = 0, routes = 0, agents = 0 }
    for line in log:gmatch("[^\n]+") do
        local target, status, size, agent = line:match('^[%d.]+ %b[] "%u+ (%S+)" (%d+) (%d+) "(.*)"$')
        assert(target and status and size and agent, line)
        totals.bytes += tonumber(size) :: number
        if status:find("^[45]") then
            totals.failures += 1
        end
        if target:find(".png", 1, true) then
            totals.images += 1
        end
        for key, value in target:gmatch("[?&](%w+)=([^&]*)") do
            totals.query += #key + #unescape(value)
        end
        totals.routes += #target:gsub("%?.*", ""):gsub("/%d+", "/:id")
        totals.agents += #trim((agent:gsub("%b()", "")))
    end
    return (string.gsub("$bytes $failures $images $query $routes $agents", "%$(%a+)", totals))
end

math.randomseed(7)
local log = makeLog(1000)
local summary
for _ = 1, PASSES do
    summary = summarise(log)
end

assert(summary == "24965860 311 221 7188 11600 11330")
