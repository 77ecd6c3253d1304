// Descriptions of glm's types for keel. Version 0.3.0.
// tools/single_header.cmake generates it from include/keel.

/*
MIT License

Copyright (c) 2026 The keel authors

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, including without limitation the rights
to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
SOFTWARE.
*/

#include <keel/keel.hpp>

#if !defined(KEEL_GLM_SINGLE_HEADER)
#define KEEL_GLM_SINGLE_HEADER

// ---- keel/glm.hpp

// Describes glm's vectors, quaternions and matrices, of every size, scalar and qualifier. Include
// it in each file that saves one. The bytes are the same whatever GLM_FORCE_* says about their
// layout.
//
// Each `describe` here ends with an unused pack, so that C++ prefers any of the user's own to it.

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>

namespace keel::inline KEEL_ABI {
namespace detail {

/// glm's own name for one of its types, such as `dvec3` or `mat4x3`. It labels a variant's
/// alternative.
template <class Scalar>
class glm_name {
public:
    /// A length of zero is left out.
    constexpr glm_name(std::string_view kind, glm::length_t length, glm::length_t rows) noexcept {
        add(prefix());
        add(kind);
        add(digit(length));
        add(rows != 0 && rows != length ? "x" : "");
        add(rows != length ? digit(rows) : "");
    }

    [[nodiscard]] constexpr std::string_view text() const noexcept {
        return {letters_.data(), size_};
    }

private:
    static constexpr std::string_view prefix() noexcept {
        if constexpr (std::is_same_v<Scalar, bool>) {
            return "b";
        } else if constexpr (std::is_integral_v<Scalar>) {
            const std::string_view code = name_of(code_of_number<Scalar>());
            return code.ends_with("32") ? code.substr(0, 1) : code;
        } else {
            return std::is_same_v<Scalar, double> ? "d" : "";
        }
    }

    static constexpr std::string_view digit(glm::length_t number) noexcept {
        return std::string_view{"01234"}.substr(static_cast<std::size_t>(number),
                                                number != 0 ? 1 : 0);
    }

    constexpr void add(std::string_view part) noexcept {
        for (const char letter : part) {
            letters_[size_++] = letter;
        }
    }

    std::array<char, 16> letters_{};
    std::size_t size_ = 0;
};

/// Describes one of glm's types. It is empty for any other.
template <class T>
struct glm_type {};

/// A vector is a struct with the fields x, y, z and w.
template <glm::length_t Length, class Scalar, glm::qualifier Qualifier>
struct glm_type<glm::vec<Length, Scalar, Qualifier>> {
    using vec = glm::vec<Length, Scalar, Qualifier>;

    static constexpr glm_name<Scalar> name{"vec", Length, 0};

    static constexpr auto entries() {
        // The rest is padding, and the other names of the same numbers, such as r, g and b.
        const auto with = [](auto... fields) {
            return keel::members(keel::named(name.text()), fields..., keel::rest_transient);
        };
        if constexpr (Length == 1) {
            return with(keel::member<&vec::x>());
        } else if constexpr (Length == 2) {
            return with(keel::member<&vec::x>(), keel::member<&vec::y>());
        } else if constexpr (Length == 3) {
            return with(keel::member<&vec::x>(), keel::member<&vec::y>(), keel::member<&vec::z>());
        } else {
            return with(keel::member<&vec::x>(), keel::member<&vec::y>(), keel::member<&vec::z>(),
                        keel::member<&vec::w>());
        }
    }
};

/// A quaternion has w first, as its constructor does.
template <class Scalar, glm::qualifier Qualifier>
struct glm_type<glm::qua<Scalar, Qualifier>> {
    using qua = glm::qua<Scalar, Qualifier>;

    static constexpr glm_name<Scalar> name{"quat", 0, 0};

    static constexpr auto entries() {
        return keel::members(keel::named(name.text()), keel::member<&qua::w>(),
                             keel::member<&qua::x>(), keel::member<&qua::y>(),
                             keel::member<&qua::z>(), keel::rest_transient);
    }
};

/// A matrix is an array of its columns, so the path `world[3][1]` means what it does in C++.
template <glm::length_t Columns, glm::length_t Rows, class Scalar, glm::qualifier Qualifier>
struct glm_type<glm::mat<Columns, Rows, Scalar, Qualifier>> {
    using mat = glm::mat<Columns, Rows, Scalar, Qualifier>;
    using cells = std::array<std::array<Scalar, static_cast<std::size_t>(Rows)>,
                             static_cast<std::size_t>(Columns)>;

    static constexpr glm_name<Scalar> name{"mat", Columns, Rows};

    static constexpr auto entries() {
        return keel::members(keel::named(name.text()), keel::codec(&encode, &decode));
    }

private:
    /// Calls `visit` with each cell of the matrix, and the same cell of the arrays.
    template <class Matrix, class Cells, class Visit>
    static void for_each_cell(Matrix& matrix, Cells& saved, Visit visit) noexcept {
        glm::length_t column = 0;
        for (auto& cells_of_column : saved) {
            glm::length_t row = 0;
            for (auto& cell : cells_of_column) {
                visit(matrix[column][row++], cell);
            }
            ++column;
        }
    }

    static cells encode(const mat& matrix) noexcept {
        cells saved{};
        for_each_cell(matrix, saved, [](const Scalar& own, Scalar& cell) { cell = own; });
        return saved;
    }

    static mat decode(const cells& saved) noexcept {
        mat matrix{};
        for_each_cell(matrix, saved, [](Scalar& own, const Scalar& cell) { own = cell; });
        return matrix;
    }
};

} // namespace detail

/// The description of a vector, a quaternion or a matrix of glm's.
template <class T, class... Unused>
    requires requires { detail::glm_type<T>::name; }
constexpr auto describe(tag<T>, Unused...) {
    return detail::glm_type<T>::entries();
}

} // namespace keel::inline KEEL_ABI

#endif // KEEL_GLM_SINGLE_HEADER
