// Loads messages that have no checksums to stop them. An input is a byte that picks how to load,
// then messages: each the size of its body, the size of its tables, and those two.

#include "harness.hpp"
#include "rings.hpp"
#include "zoo.hpp"

#include <keel/archive/loader.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/format/frame.hpp>
#include <keel/keel.hpp>
#include <keel/stream/change_receiver.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace {

namespace detail = keel::detail;
using fuzz::require;

constexpr keel::limits limits{.memory = 64U << 20U};

std::vector<detail::frame> split(std::span<const std::byte> input) {
    std::vector<detail::frame> messages;
    for (std::uint64_t offset = 0; input.size() >= 4;) {
        const std::size_t body = detail::load_number<std::uint16_t>(&input[0]);
        const std::size_t tables = detail::load_number<std::uint16_t>(&input[2]);
        const auto take = [&](std::size_t count) {
            count = std::min(count, input.size());
            return std::exchange(input, input.subspan(count)).first(count);
        };
        take(4);
        messages.push_back({take(body), take(tables), offset});
        offset += 4 + body + tables;
    }
    return messages;
}

void visit(const keel::document::item& item, int depth) {
    static_cast<void>(item.get());
    static_cast<void>(item.target().type_name());
    for (std::size_t index = 0; index < std::min<std::size_t>(item.size(), 8) && depth < 4;
         ++index) {
        visit(item.key_at(index), depth + 1);
        visit(item[index], depth + 1);
    }
    if (item.append()) {
        require(item.erase(item.size() - 1).has_value());
    }
}

void try_document(const detail::frame& message) {
    keel::byte_buffer file;
    static_cast<void>(file.extend(detail::header_size));
    file.append(message.body.data(), message.body.size());
    file.append(message.tables.data(), message.tables.size());
    detail::seal_frame(file, file.size() - message.tables.size());

    const auto opened = keel::document::from_bytes(file, {.limits = limits});
    const auto written = opened ? opened->to_bytes() : opened.error();
    if (written) {
        require(keel::document::from_bytes(*written).value().to_bytes().value() == *written);
        visit(opened->root(), 0);
        for (const keel::document::item& object : opened->objects()) {
            visit(object, 0);
        }
        static_cast<void>(opened->wires());
    }
}

template <class Root>
void try_loads(const keel::catalog& types, keel::unknown policy,
               std::span<const detail::frame> messages) {
    keel::load_report report;
    const keel::load_options options{.unknown = policy, .report = &report, .limits = limits};
    fuzz::rings made{types};
    detail::loader in{types, options,
                      messages.size() == 1 ? detail::loader::scope::file
                                           : detail::loader::scope::stream};
    std::optional<detail::change_receiver> changes;
    if (messages.size() != 1) {
        changes.emplace(in);
    }
    for (const detail::frame& message : messages) {
        const std::size_t before = keel::live_objects();
        detail::temporary<keel::ref<Root>> root;
        if (in.read(message, detail::root_target::of<keel::ref<Root>>(root))) {
            made.hold(in);
            static_cast<void>(keel::to_bytes(types, *root)); // it reads every field of every object
        } else if (root.reset(); messages.size() == 1) {
            require(keel::live_objects() == before);
        } else if (in.read(message, {})) {
            made.hold(in);
        } else {
            return;
        }
        if (changes) {
            changes->commit();
        }
    }
}

/// A stream's messages, as an input has them.
std::string as_input(std::span<const std::byte> stream) {
    std::string input;
    for (detail::stream_position at; at.offset != stream.size();) {
        const std::span<const std::byte> rest = stream.subspan(at.offset);
        const detail::frame_header header = detail::read_header(rest, at).value();
        const detail::frame message =
            detail::open_message(rest.first(header.size), header, at).value();
        for (const std::size_t size : {message.body.size(), message.tables.size()}) {
            input += {static_cast<char>(size), static_cast<char>(size >> 8U)};
        }
        input.append(reinterpret_cast<const char*>(message.body.data()),
                     message.body.size() + message.tables.size());
        at = message.next;
    }
    return input;
}

/// A stream whose later messages have changes of every kind.
std::string stream_of_changes(int size) {
    keel::memory_pipe pipe;
    keel::writer out{first::types, pipe, {.track_changes = size != 1}};
    const keel::ref<first::Animal> zoo = make_zoo(size);
    const auto send = [&] {
        out.write(zoo).value();
        out.resend_changes();
    };
    send();
    const keel::ref<first::Bird> bird = keel::cast<first::Bird>(zoo->young.back());
    zoo->place.y = 4;
    bird->moods["dusk"] = first::Mood::calm;
    bird->calls[3] = {7, 8};
    bird->history.insert(bird->history.begin(), first::Mood::angry);
    bird->nest = std::make_unique<first::Tree>(first::Tree{1, {{}, {}, {3, {}, {}}}, {}});
    keel::wire(first::types, *zoo, "moved", *bird, "greet", "again", zoo).value();
    send();
    zoo->young.front() = make_zoo(0);
    bird->moods.erase("day");
    bird->calls.erase(9);
    bird->song = {6};
    bird->perch = first::Point{1, 3};
    bird->nest->branches.erase(bird->nest->branches.begin());
    send();
    return as_input(pipe.bytes());
}

constexpr int ways = 7;

} // namespace

std::vector<std::string> fuzz::seeds() {
    std::vector<std::string> streams{stream_of_changes(1), stream_of_changes(2)};
    for (int size = 0; size < 3; ++size) {
        keel::memory_pipe pipe;
        keel::writer out{first::types, pipe};
        const keel::ref<first::Animal> zoo = make_zoo(size);
        out.write(zoo).value();
        streams.push_back(as_input(pipe.bytes()));

        zoo->young = {make_zoo(1)};
        out.resend(*zoo);
        out.write(zoo).value();
        const keel::ref<first::Bird> late = keel::make<first::Bird>();
        late->calls = {{1, zoo->song}};
        late->mother = zoo;
        out.write(keel::ref<first::Animal>{late}).value();
        streams.push_back(as_input(pipe.bytes()));
    }
    std::vector<std::string> all;
    for (const std::string& stream : streams) {
        for (char way = 0; way < ways; ++way) {
            all.push_back(way + stream);
        }
    }
    return all;
}

void fuzz::try_input(std::string_view input) {
    const std::vector<detail::frame> messages =
        split(std::as_bytes(std::span{input}).subspan(input.empty() ? 0 : 1));
    if (messages.empty()) {
        return;
    }
    const int way = static_cast<unsigned char>(input[0]) % ways;
    if (way == 6) {
        try_document(messages[0]);
    } else if (way < 3) {
        try_loads<first::Animal>(first::types, static_cast<keel::unknown>(way), messages);
    } else {
        try_loads<second::Animal>(second::types, static_cast<keel::unknown>(way - 3), messages);
    }
    require(keel::live_objects() == 0);
}
