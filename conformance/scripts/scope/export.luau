-- A chunk that exports returns a frozen table of its exports.
local module = loadstring([[
    export const version = 3
    export local count, label = 0, "hits"
    local hidden = 10
    export function total() return count + hidden end
    export type Count = number
    count += 5
]], "=module")()
print(module.version, module.count, module.label, module.total(), module.hidden, table.isfrozen(module))
print(pcall(function() module.count = 1 end))

local mutating = loadstring("export local n = 0\nexport function bump() n += 1 end\nbump()", "=module")()
print(mutating.n, pcall(mutating.bump))

for _, source in {
    "export local a = 1 export local a = 2",
    "export function f() end export function f() end",
    "do export local a = 1 end",
    "local function f() export const a = 1 end",
    "export local a = 1 return a",
    "export const a = 1 a = 2",
    "export function f() end f = nil",
    "export local function f() end",
    "export const function f() end",
    "export a = 1",
    "@native export function f() end",
} do
    local chunk, message = loadstring(source, "=module")
    print(if chunk then "accepted" else message)
end
