// Each function makes one public call, as a user would. If that call always reaches a KEEL_COLD
// function, GCC optimises the user's code after it for size, and puts that in a section named
// .text.unlikely. cold_calls.cmake looks in the assembly for where `users_code` is called.

#include <keel/keel.hpp>

#include <cstddef>
#include <span>

using bytes = std::span<const std::byte>;
using types = const keel::catalog&;

class Crate : public keel::object<Crate> {};

extern "C" {

void users_code();

/// Shows that the check can find a fault.
void control_that_is_cold() {
    static_cast<void>(keel::detail::make_error(keel::errc::damaged, {}));
    users_code();
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CALLER(name, parameters, ...)                                                              \
    void caller_of_##name parameters {                                                             \
        static_cast<void>(__VA_ARGS__);                                                            \
        users_code();                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

CALLER(catalog, (), keel::catalog{keel::registry<Crate>{}})
CALLER(catalog_members, (const keel::class_info& info), info.members())
CALLER(writer, (types known, keel::byte_sink& to), keel::writer{known, to}.write(1).value())
CALLER(reader, (types known, keel::byte_source& from), keel::reader{known, from}.skip().value())
CALLER(html_sink, (), keel::html_sink::create("a").value())
CALLER(to_bytes, (types known), keel::to_bytes(known, 1).value())
CALLER(from_bytes, (types known, bytes saved), keel::from_bytes<int>(known, saved).value())
CALLER(save, (types known), keel::save(known, 1, "a").value())
CALLER(load, (types known), keel::load<int>(known, "a").value())
CALLER(clone, (types known), keel::clone(known, 1).value())
CALLER(make_prototype, (types known, const keel::ref<keel::any_object>& original),
       keel::make_prototype(known, original).value())
CALLER(spawn, (const keel::prototype<keel::any_object>& plan), plan.spawn().value())
CALLER(document_from_bytes, (bytes saved), keel::document::from_bytes(saved).value())
CALLER(document_load, (), keel::document::load("a").value())
CALLER(document_to_bytes, (const keel::document& file), file.to_bytes().value())
CALLER(document_save, (const keel::document& file), file.save("a").value())
}
