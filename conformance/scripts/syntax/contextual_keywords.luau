-- These words are keywords only where no other reading fits.
local continue, type, export, const, typeof, declare, read, write, goto = 1, 2, 3, 4, 5, 6, 7, 8, 9
continue += 10
type = type + 10
export, const = const, export
print(continue, type, export, const, typeof, declare, read, write, goto)

for index = 1, 2 do
    local continue = function(value)
        print("called", value)
    end
    continue(index)
    continue "text"
end

do
    local const = { field = 1 }
    const.field = 2
    const["other"] = 3
    local type = print
    type(const.field, const.other)
    local export = print
    export "exported"
end

local fields = { continue = 1, type = 2, export = 3, const = 4 }
function fields:type()
    return self.continue + self.export + self.const
end
print(fields:type())
