// Reads patches, prints them and applies them to a graph. An input is a byte that picks how to
// apply it, and then the bytes of a patch.

#include "harness.hpp"
#include "rings.hpp"
#include "zoo.hpp"

#include <keel/keel.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/patch_bytes.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace {

using fuzz::require;

/// Every graph is loaded from this file, so all have the same ids.
const keel::byte_buffer& zoo_file() {
    static const keel::byte_buffer file = [] {
        const keel::ref<first::Animal> zoo = make_zoo(3);
        int count = 0;
        fuzz::rings all{first::types};
        for (const keel::detail::object_ptr& each : all.hold(zoo)) {
            keel::set_persistent_id(*each.get(), std::to_string(++count));
        }
        return keel::to_bytes(first::types, zoo).value();
    }();
    return file;
}

void edit(first::Animal& zoo, int way) {
    first::Bird& bird = *keel::cast<first::Bird>(zoo.young[1]);
    if (way == 0) {
        bird.name = "wren";
        bird.place.y = 2;
        bird.moods["dawn"] = first::Mood::calm;
        bird.history.insert(bird.history.begin(), first::Mood::angry);
        bird.nest->branches[1].value = 5;
        bird.marks[1] = first::Marks::seen;
        std::get<1>(*bird.ring) = 2;
    } else if (way == 1) {
        bird.young.push_back(zoo.young[0]);
        zoo.young.erase(zoo.young.begin());
        zoo.young.pop_back();
        bird.perch = 4;
        bird.calls[7] = zoo.song;
    } else {
        zoo.young.insert(zoo.young.begin() + 1, make_zoo(2));
        keel::wires_from(zoo)[0].link.disconnect();
        keel::wire(first::types, bird, "moved", zoo, "greet", "hi", zoo.young[1]).value();
    }
}

template <class Root>
void try_patch(const keel::catalog& types, const keel::patch& change, keel::stale stale,
               keel::unknown unknown) {
    const keel::load_options skipping{.unknown = keel::unknown::skip};
    keel::ref<Root> root = keel::from_bytes<keel::ref<Root>>(types, zoo_file(), skipping).value();
    fuzz::rings made{types};
    made.hold(root);
    keel::load_report report;
    for (const keel::patch& each : {change, change.inverse()}) {
        const keel::result<keel::byte_buffer> before = keel::to_bytes(types, root);
        const keel::result<void> applied = keel::apply(types, each, root,
                                                       {.stale = stale,
                                                        .unknown = unknown,
                                                        .report = &report,
                                                        .limits = {.memory = 64U << 20U}});
        made.hold(root);
        require(applied || !before || *before == keel::to_bytes(types, root).value());
    }
}

} // namespace

std::vector<std::string> fuzz::seeds() {
    std::vector<std::string> all;
    for (int way = 0; way < 3; ++way) {
        const auto zoo =
            keel::from_bytes<keel::ref<first::Animal>>(first::types, zoo_file()).value();
        const keel::snapshot before = keel::take_snapshot(first::types, zoo).value();
        edit(*zoo, way);
        const keel::patch change = keel::diff(before, zoo).value();
        keel::detail::binary_writer out;
        keel::detail::write_patch(out, {*keel_patch_data(change)});
        for (char how = 0; how < 18; ++how) {
            all.push_back(how + std::string{keel::detail::chars_of(out)});
        }
    }
    return all;
}

void fuzz::try_input(std::string_view input) {
    bool is_inverse = false;
    auto read = keel::detail::read_patch(input.substr(input.empty() ? 0 : 1), is_inverse);
    if (!read) {
        return;
    }
    const keel::patch change{
        keel::detail::counted_ptr<const keel::detail::patch_data>::adopt(read->detach()),
        is_inverse};
    static_cast<void>(change.text());
    const int how = static_cast<unsigned char>(input[0]);
    const auto stale = static_cast<keel::stale>(how % 3);
    const auto unknown = static_cast<keel::unknown>(how / 3 % 3);
    if (how / 9 % 2 == 0) {
        try_patch<first::Animal>(first::types, change, stale, unknown);
    } else {
        try_patch<second::Animal>(second::types, change, stale, unknown);
    }
    require(keel::live_objects() == 0);
}
