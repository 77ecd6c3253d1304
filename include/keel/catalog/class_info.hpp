#pragma once

#include <keel/codec.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/text.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/type_info.hpp>
#include <keel/reflect/load_context.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI {

/// A class or facet in a catalog. It is constant data of the program or plugin that registered it.
class class_info {
public:
    constexpr explicit class_info(const detail::class_codec& codec) noexcept : codec_(codec) {}

    /// The name in files, and for `catalog::create`.
    [[nodiscard]] std::string_view name() const noexcept { return codec_.form().name; }

    [[nodiscard]] const type_info& type() const noexcept { return *codec_.type; }

    /// False for a facet, an abstract class, and a class with neither a default constructor nor a
    /// `keel::constructor`.
    [[nodiscard]] bool can_create() const noexcept { return codec_.create != nullptr; }

    /// A new object of the class.
    [[nodiscard]] result<ref<any_object>> create(const load_context& context = {}) const {
        if (!can_create()) {
            return keel_cannot_create(*this);
        }
        if (const std::string_view missing = codec_.lacks(context); !missing.empty()) {
            return error{errc::cannot_create, detail::lacks_service(name(), missing)};
        }
        return detail::handles::wrap<ref<any_object>>(codec_.create(codec_, context, nullptr));
    }

    friend const detail::class_codec& keel_codec(const class_info& info) noexcept {
        return info.codec_;
    }

    KEEL_COLD friend error keel_cannot_create(const class_info& info) {
        return {errc::cannot_create,
                detail::concatenate("the catalog cannot create a ", info.name(),
                                    ": it is abstract, or needs a public default constructor or a "
                                    "keel::constructor in its description")};
    }

private:
    detail::class_codec codec_;
};

namespace detail {

template <class T>
inline constexpr class_info class_info_of{whole_class<T>::make_codec()};

} // namespace detail
} // namespace keel::inline KEEL_ABI
