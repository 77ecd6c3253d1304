#pragma once

// Wraps a function of any signature, so that a `script` node can call it with one `value`.

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/result.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/type_list.hpp>
#include <keel/value/value.hpp>
#include <keel/wire/port.hpp>
#include <keel/wire/port_table.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A callable that takes one `value`.
class script_function {
public:
    script_function() = default;
    script_function(const script_function&) = delete;
    script_function& operator=(const script_function&) = delete;
    virtual ~script_function() = default;

    /// Gives what the function returned, or `given` if it returns nothing.
    virtual result<value> call(const value& given) = 0;
};

/// A script that was added to a host. It is counted, because copies of a host share it, and because
/// a script may replace itself while it runs.
struct shared_script : counted<shared_script> {
    /// Null once the plugin that added it has been unloaded.
    box<script_function> function;
    code_module* home = nullptr;
    module_links unloading;

    ~shared_script() {
        const module_pin running = unloading.cancel_callback();
        function.reset();
    }
};

/// Converts `given` to the `count` arguments of a script. One parameter takes the value itself, and
/// several take its parts. `storage` receives the converted values, and `addresses` points to them.
KEEL_API result<void> unpack_arguments(const value& given, const parameter* wanted,
                                       std::size_t count, value* storage, void** addresses);

/// The `script_function` for one type of callable.
template <class Function>
class typed_script final : public script_function {
public:
    explicit typed_script(Function function) : function_(std::move(function)) {}

    result<value> call(const value& given) override {
        using parameters = parameters_of<Function>;
        return call_with(given, parameters{}, std::make_index_sequence<parameters::size>{});
    }

private:
    template <class... Parameters, std::size_t... Index>
    result<value> call_with(const value& given, type_list<Parameters...>,
                            std::index_sequence<Index...>) {
        std::array<value, sizeof...(Parameters)> storage;
        std::array<void*, sizeof...(Parameters)> addresses{};
        const result<void> unpacked =
            unpack_arguments(given, parameter_table<Parameters...>.data(), storage.size(),
                             storage.data(), addresses.data());
        if (!unpacked) {
            return unpacked.error();
        }
        using returned = std::invoke_result_t<Function&, Parameters...>;
        if constexpr (std::is_void_v<returned>) {
            function_(from_owning<Parameters>(addresses[Index])...);
            return given;
        } else if constexpr (std::is_void_v<given_by<returned>>) {
            const returned done = function_(from_owning<Parameters>(addresses[Index])...);
            return done ? result<value>{given} : done.error();
        } else {
            return detail::returned_value(function_(from_owning<Parameters>(addresses[Index])...));
        }
    }

    Function function_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/script_function.ipp>
#endif
