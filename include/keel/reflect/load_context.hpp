#pragma once

#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/names.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/type_list.hpp>
#include <keel/core/vector.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entries.hpp>

#include <string_view>
#include <type_traits>

namespace keel::inline KEEL_ABI {

/// The things that constructors and codecs may ask for, each found by its exact type. It
/// refers to them and owns none.
///
///     keel::load<Level>(types, "level.keel", {.context = {device, mixer}})
class load_context {
public:
    load_context() = default;

    /// Refers to each of the services, which must outlive every use of the context.
    template <class... Services>
        requires(sizeof...(Services) != 0 &&
                 (!std::is_same_v<std::remove_cvref_t<Services>, load_context> && ...))
    load_context(Services&&... services) : services_{entry_for<Services>(services)...} {}

    /// Adds a service. It takes precedence over an earlier one of the same type.
    template <class Service>
    void add(Service&& another) {
        detail::insert_at(services_, 0, entry_for<Service>(another));
    }

    /// Whether it has no service.
    [[nodiscard]] bool empty() const noexcept { return services_.empty(); }

    /// The Service, or null. One that was given as const is found only as const.
    template <class Service>
    [[nodiscard]] Service* find() const noexcept {
        for (const service& each : services_) {
            if (*each.type == detail::identity_of<std::remove_cv_t<Service>> &&
                (std::is_const_v<Service> || !each.is_const)) {
                return static_cast<Service*>(const_cast<void*>(each.address));
            }
        }
        return nullptr;
    }

private:
    struct service {
        const detail::type_identity* type;
        const void* address;
        bool is_const;
    };

    template <class Given>
    static service entry_for(std::remove_reference_t<Given>& given) noexcept {
        static_assert(std::is_lvalue_reference_v<Given>,
                      "keel: a context keeps a reference to each service, so it takes no temporary "
                      "and no &address; pass a variable that lasts");
        return {&detail::identity_of<std::remove_cvref_t<Given>>, __builtin_addressof(given),
                std::is_const_v<std::remove_reference_t<Given>>};
    }

    detail::vector<service> services_;
};

namespace detail {

/// Whether T's description has a `keel::constructor`.
template <class T>
concept has_constructor = has_entry<T, constructor_entry>;

template <class T>
using constructor_parameters = parameters_of<decltype(entry_of<T, constructor_entry>.build)>;

/// Whether T has a `keel::constructor` with parameters.
template <class T>
concept takes_services = has_constructor<T> && constructor_parameters<T>::size != 0;

/// What a parameter of a constructor or a codec gets: a service, or the whole context. Null if the
/// context lacks it.
template <class Parameter>
auto* service_for(const load_context& context) noexcept {
    if constexpr (std::is_same_v<std::remove_cvref_t<Parameter>, load_context>) {
        return &context;
    } else {
        return context.find<std::remove_reference_t<Parameter>>();
    }
}

/// The name of a service that one of the Parameters needs and the context lacks, or else empty.
template <class... Parameters>
std::string_view missing_among(type_list<Parameters...>,
                               [[maybe_unused]] const load_context& context) noexcept {
    std::string_view missing;
    ((missing = service_for<Parameters>(context) == nullptr
                    ? type_name<std::remove_cvref_t<Parameters>>
                    : missing),
     ...);
    return missing;
}

/// The same for T's constructor.
template <has_constructor T>
std::string_view missing_service(const load_context& context) noexcept {
    return detail::missing_among(constructor_parameters<T>{}, context);
}

/// Calls T's `keel::constructor`. The context must have every service that it needs.
template <has_constructor T>
T construct([[maybe_unused]] const load_context& context) {
    return [&]<class... Parameters>(type_list<Parameters...>) -> T {
        constexpr auto& build = entry_of<T, constructor_entry>.build;
        static_assert(
            std::is_same_v<std::invoke_result_t<decltype(build), Parameters...>, T>,
            "keel: a constructor returns its class by value; write return Texture(device)");
        return build(*service_for<Parameters>(context)...);
    }(constructor_parameters<T>{});
}

} // namespace detail
} // namespace keel::inline KEEL_ABI
