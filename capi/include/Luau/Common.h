// Assertions and flags, by the names that Luau gives them in C++. It needs C++17.
#ifndef LUWU_COMMON_H
#define LUWU_COMMON_H

#include <type_traits>

#include "../lapix.h"

#ifdef _MSC_VER
#define LUAU_NORETURN __declspec(noreturn)
#define LUAU_NOINLINE __declspec(noinline)
#define LUAU_FORCEINLINE __forceinline
#define LUAU_LIKELY(x) (x)
#define LUAU_UNLIKELY(x) (x)
#define LUAU_UNREACHABLE() __assume(false)
#define LUAU_DEBUGBREAK() __debugbreak()
#else
#define LUAU_NORETURN __attribute__((__noreturn__))
#define LUAU_NOINLINE __attribute__((noinline))
#define LUAU_FORCEINLINE inline __attribute__((always_inline))
#define LUAU_LIKELY(x) __builtin_expect(!!(x), 1)
#define LUAU_UNLIKELY(x) __builtin_expect(!!(x), 0)
#define LUAU_UNREACHABLE() __builtin_unreachable()
#define LUAU_DEBUGBREAK() __builtin_trap()
#endif

namespace Luau
{

// Hears of a failed LUAU_ASSERT in the host's code, and returns whether to trap. The library itself never calls it.
using AssertHandler = int (*)(const char* expression, const char* file, int line, const char* function);

inline AssertHandler& assertHandler()
{
    static AssertHandler handler = nullptr;
    return handler;
}

// A flag. If the library knows its name it stands for that default, as with luau_setfflag, and otherwise it is the
// host's own variable.
template<typename T>
struct FValue
{
    class Value
    {
    public:
        Value(const char* name, T initial)
            : name(name)
            , own(initial)
        {
        }

        Value(const Value&) = delete;

        operator T() const
        {
            const int shared = std::is_same_v<T, bool> ? luau_getfflag(name) : -1;
            return shared < 0 ? own : T(shared);
        }

        Value& operator=(T value)
        {
            own = value;
            if (std::is_same_v<T, bool>)
                luau_setfflag(name, value != T());
            return *this;
        }

    private:
        const char* name;
        T own;
    };

    // The first of all flags of this type, which for bool includes the library's.
    static FValue* list;

    Value value;
    bool dynamic;
    const char* name;
    FValue* next;

    FValue(const char* name, T initial, bool dynamic)
        : value(name, initial)
        , dynamic(dynamic)
        , name(name)
        , next(list)
    {
        list = this;
    }

    operator T() const
    {
        return value;
    }
};

template<typename T>
FValue<T>* FValue<T>::list = nullptr;

namespace Detail
{

// The flags are never freed, since the list may be walked until the process ends.
inline const bool libraryFlagsAreListed = []
{
    for (int index = 0; const char* name = luau_listfflag(index, nullptr); ++index)
        new FValue<bool>(name, false, false);
    return true;
}();

} // namespace Detail

} // namespace Luau

#if !defined(NDEBUG) || defined(LUAU_ENABLE_ASSERT)
#define LUAU_ASSERTENABLED
#define LUAU_ASSERT(expression) \
    ((expression) || (Luau::assertHandler() && !Luau::assertHandler()(#expression, __FILE__, __LINE__, __func__)) ? (void)0 : LUAU_DEBUGBREAK())
#else
#define LUAU_ASSERT(expression) (void)sizeof(!(expression))
#endif

// Declaring a flag also defines it, since the library has no C++ variable for a declaration to refer to. So a flag of
// the host's own that does not start as false or 0 must be defined in a header.
#define LUWU_FLAG(space, type, flag, initial, dynamic) \
    namespace space \
    { \
    inline Luau::FValue<type> flag(#flag, initial, dynamic); \
    }

#define LUAU_FASTFLAG(flag) LUWU_FLAG(FFlag, bool, flag, false, false)
#define LUAU_FASTFLAGVARIABLE(flag) LUWU_FLAG(FFlag, bool, flag, false, false)
#define LUAU_FASTINT(flag) LUWU_FLAG(FInt, int, flag, 0, false)
#define LUAU_FASTINTVARIABLE(flag, initial) LUWU_FLAG(FInt, int, flag, initial, false)
#define LUAU_DYNAMIC_FASTFLAG(flag) LUWU_FLAG(DFFlag, bool, flag, false, true)
#define LUAU_DYNAMIC_FASTFLAGVARIABLE(flag, initial) LUWU_FLAG(DFFlag, bool, flag, initial, true)

#endif
