-- Aliases, generics and type functions make no values.
type Id = number
type Pair<K, V = K> = { key: K, value: V }
type Handler<A..., R... = ...any> = (A...) -> R...
type Empty<T... = ()> = Handler<T...>
type Generic = <T, U...>(T, U...) -> T
type Tree<T> = { value: T, children: { Tree<T> } }
type Shape =
    | { kind: "circle", radius: number }
    | { kind: "square", side: number }
export type Public = typeof({ print("never evaluated") })

type function Optional(inner)
    print("never run")
    return types.unionof(inner, types.singleton(nil))
end
export type function Same(inner) return inner end
print(Id, Pair, Public, Optional, Same)

local function first<T, Rest...>(value: T, ...: Rest...): T
    type Inner = { T }
    return value
end
local object = { size = 2 }
function object:scale<T>(factor: T) return self.size * factor end
local anonymous = function<T>(value: T): T return value end

print(first(1, 2), first<<string>>("explicit"), first<<number, (string, boolean)>>(3))
print(object:scale<<number>>(4), object.scale<<number>>(object, 5), anonymous<<{ number }>>(6))
local instantiated = first<<number>>
print(instantiated == first)
