#pragma once

#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>

#include <cstddef>

// Takes a plain struct apart with a structured binding. C++20 needs one binding for each number of
// fields. Boost.PFR has such a list too, but it takes nearly three times as long to compile.

namespace keel::inline KEEL_ABI::detail {

template <class... Fields>
constexpr auto tie_fields(Fields&... fields) noexcept {
    return flat_tuple<Fields&...>{{fields}...};
}

/// Its `tie` gives references to all the fields of a struct that has Count of them.
template <std::size_t Count>
struct field_binding {
    static_assert(Count == 0,
                  "keel: at most 201 fields can be found; list this struct's members in "
                  "a describe function");

    template <class T>
    static constexpr flat_tuple<> tie(T&) noexcept {
        return {};
    }
};

// The binding for `count` fields, which get the names that follow.
#define KEEL_BIND(count, ...)                                                                      \
    template <>                                                                                    \
    struct field_binding<(count)> {                                                                \
        template <class T>                                                                         \
        static constexpr auto tie(T& whole) noexcept {                                             \
            auto& [__VA_ARGS__] = whole;                                                           \
            return detail::tie_fields(__VA_ARGS__);                                                \
        }                                                                                          \
    };

// Ten or fifty names that start with `p`.
#define KEEL_10(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8, p##9
#define KEEL_50(p) KEEL_10(p##0), KEEL_10(p##1), KEEL_10(p##2), KEEL_10(p##3), KEEL_10(p##4)

// The next ten or fifty bindings after the one for `before` fields, whose names follow `p`.
#define KEEL_BIND_10(before, p, ...)                                                               \
    KEEL_BIND((before) + 1, __VA_ARGS__, p##0)                                                     \
    KEEL_BIND((before) + 2, __VA_ARGS__, p##0, p##1)                                               \
    KEEL_BIND((before) + 3, __VA_ARGS__, p##0, p##1, p##2)                                         \
    KEEL_BIND((before) + 4, __VA_ARGS__, p##0, p##1, p##2, p##3)                                   \
    KEEL_BIND((before) + 5, __VA_ARGS__, p##0, p##1, p##2, p##3, p##4)                             \
    KEEL_BIND((before) + 6, __VA_ARGS__, p##0, p##1, p##2, p##3, p##4, p##5)                       \
    KEEL_BIND((before) + 7, __VA_ARGS__, p##0, p##1, p##2, p##3, p##4, p##5, p##6)                 \
    KEEL_BIND((before) + 8, __VA_ARGS__, p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7)           \
    KEEL_BIND((before) + 9, __VA_ARGS__, p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8)     \
    KEEL_BIND((before) + 10, __VA_ARGS__, p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8,    \
              p##9)
#define KEEL_BIND_50(before, p, ...)                                                               \
    KEEL_BIND_10((before) + 0, p##0, __VA_ARGS__)                                                  \
    KEEL_BIND_10((before) + 10, p##1, __VA_ARGS__, KEEL_10(p##0))                                  \
    KEEL_BIND_10((before) + 20, p##2, __VA_ARGS__, KEEL_10(p##0), KEEL_10(p##1))                   \
    KEEL_BIND_10((before) + 30, p##3, __VA_ARGS__, KEEL_10(p##0), KEEL_10(p##1), KEEL_10(p##2))    \
    KEEL_BIND_10((before) + 40, p##4, __VA_ARGS__, KEEL_10(p##0), KEEL_10(p##1), KEEL_10(p##2),    \
                 KEEL_10(p##3))

KEEL_BIND(1, first)
KEEL_BIND_50(1, a, first)
KEEL_BIND_50(51, b, first, KEEL_50(a))
KEEL_BIND_50(101, c, first, KEEL_50(a), KEEL_50(b))
KEEL_BIND_50(151, d, first, KEEL_50(a), KEEL_50(b), KEEL_50(c))

#undef KEEL_BIND
#undef KEEL_10
#undef KEEL_50
#undef KEEL_BIND_10
#undef KEEL_BIND_50

} // namespace keel::inline KEEL_ABI::detail
