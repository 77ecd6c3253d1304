#pragma once

#include "support/circuit.hpp"
#include "support/no_leaks.hpp"
#include "support/results.hpp"

#include <keel/wire.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace circuit {

/// A fixture with two objects to wire, which collects the errors of wires that cannot deliver.
class bench : public support::no_leaks {
public:
    keel::ref<Button> button = keel::make<Button>();
    keel::ref<Speaker> speaker = keel::make<Speaker>();
    static inline std::vector<std::string> complaints;

    bench() { complaints.clear(); }
    ~bench() { keel::set_wire_error_handler(before_); }

    template <class... Constants>
    keel::result<keel::connection> try_wire(std::string_view signal_name,
                                            std::string_view slot_name,
                                            const Constants&... constants) {
        return keel::wire(types(), *button, signal_name, *speaker, slot_name, constants...);
    }

    /// An error ends the test.
    template <class... Constants>
    keel::connection wire(std::string_view signal_name, std::string_view slot_name,
                          const Constants&... constants) {
        return support::value_of(try_wire(signal_name, slot_name, constants...));
    }

private:
    keel::wire_error_handler before_ = keel::set_wire_error_handler(
        [](const keel::error& failure) { complaints.push_back(failure.message()); });
};

} // namespace circuit
