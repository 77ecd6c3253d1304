// A call that finds the plans of an earlier one must give what a first call would. A copy of a
// catalog shares no plans with the original, so it shows what a first call gives.

#include "support/memory.hpp"
#include "support/no_leaks.hpp"
#include "support/results.hpp"
#include "support/saving.hpp"
#include "support/small_stack.hpp"

#include <keel/archive/file_loader.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

namespace detail = keel::detail;
using keel::errc;
using keel::ref;
using keel::unknown;
using support::bytes_of;
using support::no_leaks;
using support::value_of;

struct Point {
    float x = 0;
    float y = 0;
};

struct Note {
    std::string text;
    Point at;
    int stars = 0;
};

struct ShortNote {
    std::string text;
    Point at;
};

struct Label {
    std::string x;
    float y = 0;
};

/// What the constructor of a `Part` is given.
struct Factory {
    bool fits_spares = false;
    std::function<void()> on_made = {};
};

class Part : public keel::object<Part> {
public:
    std::string name;
    std::vector<ref<Part>> parts;
    keel::weak<Part> neighbour;
    keel::shared_array<int> numbers;
    keel::signal<> moved;
    bool is_spare = false;

    void aim(Point) {}
    void rename(const std::string&) {}

    friend constexpr auto describe(keel::tag<Part>) {
        return keel::members(keel::member<&Part::name>(), keel::member<&Part::parts>(),
                             keel::member<&Part::neighbour>(), keel::member<&Part::numbers>(),
                             keel::member<&Part::moved>(), keel::member<&Part::aim>(),
                             keel::member<&Part::rename>(),
                             keel::member<&Part::is_spare>().transient());
    }
};

class Wheel : public keel::object<Wheel, Part> {
public:
    Note note;

    friend constexpr auto describe(keel::tag<Wheel>) { return keel::member<&Wheel::note>(); }
};

class Engine : public keel::object<Engine, Part> {
public:
    explicit Engine(const Factory& factory) {
        if (factory.fits_spares) {
            spare = keel::make<Part>();
            spare->is_spare = true;
        }
        if (factory.on_made) {
            factory.on_made();
        }
    }

    ref<Part> spare;

    friend constexpr auto describe(keel::tag<Engine>) {
        return keel::members(
            keel::member<&Engine::spare>(),
            keel::constructor([](const Factory& factory) { return Engine(factory); }));
    }
};

/// Another release of `Part`, whose slot takes another struct.
class LaterPart : public keel::object<LaterPart> {
public:
    keel::signal<> moved;

    void aim(const Label&) {}

    friend constexpr auto describe(keel::tag<LaterPart>) {
        return keel::members(keel::named("Part"), keel::member<&LaterPart::moved>(),
                             keel::member<&LaterPart::aim>());
    }
};

struct workshop : no_leaks {
    const keel::catalog types{keel::registry<Part, Wheel, Engine>{}};
    const keel::catalog only_parts{keel::registry<Part>{}};
    Factory factory;
};

ref<Part> random_graph(std::mt19937& random, const keel::catalog& types) {
    std::vector<ref<Part>> all;
    for (auto count = 1 + (random() % 4); count != 0; --count) {
        const auto kind = random() % 3;
        const ref<Part> made = kind == 0   ? keel::make<Part>()
                               : kind == 1 ? ref<Part>{keel::make<Wheel>()}
                                           : ref<Part>{keel::make<Engine>(Factory{})};
        made->name.assign(random() % 5, 'n');
        if (!all.empty()) {
            all[random() % all.size()]->parts.push_back(made);
            made->neighbour = all[random() % all.size()];
            made->numbers = all.back()->numbers;
        }
        if (random() % 4 == 0) {
            made->numbers = {1, 2, 3};
        }
        all.push_back(made);
        if (random() % 4 == 0) {
            REQUIRE(keel::wire(types, *made, "moved", *all[0], "aim", Point{1, 2}));
        }
    }
    return all[0];
}

/// All that a load shows: its error, or its report and what its result is saved as.
template <class T>
std::string outcome_of(const keel::catalog& types, const keel::byte_buffer& file,
                       keel::load_options options) {
    keel::load_report report;
    options.report = options.report != nullptr ? &report : nullptr;
    const keel::result<T> loaded = keel::from_bytes<T>(types, file, options);
    return loaded ? report.text() + support::hex_of(bytes_of(*loaded, types))
                  : loaded.error().message();
}

/// Loads a file, and says whether the loader had its plans already.
template <class T>
bool finds_plans(const keel::catalog& types, const keel::byte_buffer& file,
                 const keel::load_options& options = {}) {
    const detail::frame message = value_of(detail::open_frame(file));
    detail::temporary<T> value;
    const detail::root_target root = detail::root_target::of<T>(value);
    const detail::file_loader in{types, options, message, root,
                                 detail::file_loader::kept_schema::is_only_read};
    const bool was_used = in->has_plans();
    REQUIRE(in->read(message, root));
    return was_used;
}

TEST_CASE_METHOD(workshop, "plans are kept for each schema, catalog and choice of options") {
    const keel::byte_buffer note = bytes_of(Note{"a", {}, 1});
    CHECK(!finds_plans<Note>(types, note));
    CHECK(finds_plans<Note>(types, bytes_of(Note{"longer", {}, 2})));
    CHECK(!finds_plans<Note>(types, bytes_of(ShortNote{})));
    CHECK(!finds_plans<Note>(types, note, {.unknown = unknown::skip}));
    CHECK(!finds_plans<Note>(only_parts, note));
    CHECK(finds_plans<Note>(types, note));

    finds_plans<Note>({}, note);
    CHECK(finds_plans<Note>({}, note));

    const keel::byte_buffer wheel = bytes_of(keel::make<Wheel>(), types);
    CHECK(!finds_plans<ref<Part>>(types, wheel));
    CHECK(finds_plans<ref<Part>>(types, wheel));
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(workshop, "later saves and loads give what a first one does") {
    std::mt19937 random{15};
    keel::load_report wanted;
    for (int round = 0; round < 400; ++round) {
        const ref<Part> graph = random_graph(random, types);
        const keel::save_options saving{.ids =
                                            random() % 4 == 0 ? keel::ids::all : keel::ids::kept};
        const keel::byte_buffer file = value_of(keel::to_bytes(types, graph, saving));
        REQUIRE(file == value_of(keel::to_bytes(keel::catalog{types}, graph, saving)));
        REQUIRE(bytes_of(value_of(keel::clone(types, graph, {.context = factory})), types) ==
                value_of(keel::to_bytes(types, graph, {.ids = keel::ids::none})));

        const keel::catalog& reading = random() % 2 == 0 ? types : only_parts;
        keel::load_options options{.unknown = static_cast<unknown>(random() % 3),
                                   .report = random() % 2 == 0 ? &wanted : nullptr,
                                   .context = factory};
        for (int again = 0; again < 3; ++again) {
            REQUIRE(outcome_of<ref<Part>>(reading, file, options) ==
                    outcome_of<ref<Part>>(keel::catalog{reading}, file, options));
            options.limits.memory = random() % 16'000;
        }
    }
}

TEST_CASE_METHOD(workshop, "a kept plan is charged to the memory limit as a new one is") {
    const keel::byte_buffer file = bytes_of(std::vector<Note>(2));
    using notes = std::vector<ShortNote>;
    std::size_t refused = 0;
    for (std::uint64_t limit = 0; limit < 5000; limit += 23) {
        REQUIRE(keel::from_bytes<notes>(types, file, {.unknown = unknown::skip}));
        const keel::load_options tight{.unknown = unknown::skip, .limits = {.memory = limit}};
        const std::string outcome = outcome_of<notes>(types, file, tight);
        REQUIRE(outcome == outcome_of<notes>(keel::catalog{types}, file, tight));
        refused += outcome.find("more memory") != std::string::npos ? 1U : 0U;
    }
    CHECK(refused > 10);
    CHECK(refused < 200);
    CHECK(support::refused(
        keel::from_bytes<notes>(types, file, {.unknown = unknown::skip, .limits = {.nesting = 0}}),
        errc::limit_exceeded, "nested"));
}

TEST_CASE_METHOD(workshop, "an error in a kept schema has its place in the present file") {
    const keel::catalog later{keel::registry<LaterPart>{}};
    const auto file_of = [&](std::size_t padding, bool is_wired) {
        const ref<Part> part = keel::make<Part>();
        part->name.assign(padding, 'n');
        if (is_wired) {
            REQUIRE(keel::wire(types, *part, "moved", *part, "aim", Point{}));
        }
        return bytes_of(std::pair{Point{}, part}, types);
    };
    using root = std::pair<Point, ref<LaterPart>>;
    const keel::load_options skipping{.unknown = unknown::skip};
    REQUIRE(keel::from_bytes<root>(later, file_of(0, false), skipping));
    const std::string outcome = outcome_of<root>(later, file_of(50, true), skipping);
    CHECK(outcome.find("add keel::converted") != std::string::npos);
    CHECK(outcome == outcome_of<root>(keel::catalog{later}, file_of(50, true), skipping));
}

TEST_CASE_METHOD(workshop, "plans follow joins and parts, at any depth") {
    const ref<Part> wheel = keel::make<Wheel>();
    const keel::byte_buffer file = bytes_of(wheel, types);
    keel::catalog host;
    keel::catalog middle{keel::registry<Part>{}};
    REQUIRE(host.join(middle));
    const auto has_wheels = [&] {
        const bool loads =
            value_of(keel::from_bytes<ref<Part>>(host, file, {.unknown = unknown::skip})).get() !=
            nullptr;
        CHECK(keel::to_bytes(host, wheel).has_value() == loads);
        return loads;
    };
    CHECK(!has_wheels());
    REQUIRE(middle.join(types));
    CHECK(has_wheels());
    middle.part(types);
    CHECK(!has_wheels());
    {
        const keel::catalog guest{types};
        REQUIRE(middle.join(guest));
        CHECK(has_wheels());
    }
    CHECK(!has_wheels());
}

TEST_CASE_METHOD(workshop, "a catalog at the address of a destroyed one has none of its plans") {
    const ref<Part> wheel = keel::make<Wheel>();
    const keel::byte_buffer file = bytes_of(wheel, types);
    std::optional<keel::catalog> place;
    for (int round = 0; round < 6; ++round) {
        const bool has_wheels = round % 2 == 0;
        place.emplace(has_wheels ? types : only_parts);
        CHECK(keel::from_bytes<ref<Part>>(*place, file).has_value() == has_wheels);
        CHECK(keel::to_bytes(*place, wheel).has_value() == has_wheels);
    }
}

TEST_CASE_METHOD(workshop, "each load gives constructors its own context") {
    const ref<Engine> engine = keel::make<Engine>(Factory{.fits_spares = true});
    const keel::byte_buffer file = bytes_of(engine, types);
    for (const bool fits_spares : {false, true, false, true}) {
        const Factory own{fits_spares};
        CHECK(value_of(keel::from_bytes<ref<Engine>>(types, file, {.context = own}))
                  ->spare->is_spare == fits_spares);
    }
    CHECK(keel::from_bytes<ref<Engine>>(types, file).error().code() == errc::cannot_create);
}

/// Calls `work` with over half of a small stack in use.
KEEL_NOINLINE void far_down_the_stack(const std::function<void()>& work) {
    std::array<volatile char, std::size_t{140} * 1024> filler{};
    work();
    filler.back() = filler.front();
}

TEST_CASE_METHOD(workshop, "a load finds a constructor's children wherever the last load ran") {
    // The file mentions the spare before the engine that makes it.
    factory.fits_spares = true;
    const ref<Engine> engine = keel::make<Engine>(factory);
    const ref<Part> car = keel::make<Part>();
    car->parts = {engine->spare, engine};
    const keel::byte_buffer file = bytes_of(car, types);
    int filled = 0;
    const auto load_and_clone = [&] {
        for (const auto& made : {keel::from_bytes<ref<Part>>(types, file, {.context = factory}),
                                 keel::clone(types, car, {.context = factory})}) {
            filled += made && (*made)->parts[0]->is_spare ? 1 : 0;
        }
    };
    support::on_a_small_stack([&] {
        load_and_clone();
        far_down_the_stack(load_and_clone);
    });
    CHECK(filled == 4);
}

TEST_CASE_METHOD(workshop, "a constructor may load the same file, or throw") {
    const keel::byte_buffer file = bytes_of(keel::make<Engine>(factory), types);
    const auto load = [&] {
        return keel::from_bytes<ref<Engine>>(types, file, {.context = factory});
    };
    // It goes deeper than there are caches.
    std::size_t made = 0;
    factory.on_made = [&] {
        if (++made % (detail::plan_caches.size() + 3) != 0) {
            CHECK(bytes_of(value_of(load()), types) == file);
        }
    };
    CHECK(load());
    CHECK(load());
    CHECK(made == 2 * (detail::plan_caches.size() + 3));

    factory.on_made = [] { throw std::runtime_error{"no engine"}; };
    CHECK_THROWS(load());
    factory.on_made = {};
    CHECK(load());
}

TEST_CASE_METHOD(workshop, "kept data shares its schema with no later load while it lives") {
    const keel::byte_buffer file = bytes_of(keel::make<Wheel>(), types);
    const keel::load_options keeping{.unknown = unknown::keep};
    const auto save_two = [&](const keel::catalog& first, const keel::catalog& second) {
        const ref<Part> one = value_of(keel::from_bytes<ref<Part>>(first, file, keeping));
        const ref<Part> two = value_of(keel::from_bytes<ref<Part>>(second, file, keeping));
        return bytes_of(std::vector{one, two}, first);
    };
    CHECK(save_two(only_parts, only_parts) ==
          save_two(keel::catalog{only_parts}, keel::catalog{only_parts}));
    CHECK(finds_plans<ref<Part>>(only_parts, file, keeping) == detail::has_atomic_counts);

    for (int round = 0; round < 3; ++round) {
        const keel::document opened = value_of(keel::document::from_bytes(file));
        CHECK(value_of(opened.to_bytes()) == file);
    }
}

TEST_CASE_METHOD(workshop, "files that each bring a new schema take bounded memory") {
    const auto file_with_field = [](const std::string& name) {
        detail::binary_writer definitions;
        definitions.put(static_cast<std::uint8_t>(detail::type_code::record));
        definitions.put_varint(1);
        definitions.put_string(name);
        definitions.put(static_cast<std::uint8_t>(detail::type_code::boolean));
        detail::binary_writer root;
        root.put(static_cast<std::uint8_t>(detail::type_code::record));
        root.put_varint(0);
        detail::binary_writer out;
        static_cast<void>(out.buffer().extend(detail::header_size));
        out.put(std::uint8_t{1});
        detail::write_section(out, detail::section::definitions, definitions);
        detail::write_section(out, detail::section::root, root);
        detail::seal_frame(out.buffer(), detail::header_size + 1);
        return out.buffer();
    };
    const std::size_t before = support::heap_in_use();
    for (std::size_t round = 0; round < 1500; ++round) {
        const std::size_t length = round % 500 == 0 ? 3'000'000 : round % 2 * 40'000;
        const std::string name = std::to_string(round) + std::string(length + (round % 128), 'f');
        REQUIRE(keel::from_bytes<Point>(types, file_with_field(name), {.unknown = unknown::skip}));
    }
    CHECK(support::heap_in_use() <= before + detail::plan_cache::capacity);
}

/// A file whose root is one object without fields, and whose last section is a `kind`.
keel::byte_buffer file_of_class(const std::string& name, detail::section kind,
                                detail::binary_writer& contents) {
    detail::binary_writer definitions;
    definitions.put(static_cast<std::uint8_t>(detail::type_code::object));
    definitions.put_string(name);
    definitions.put_varint(0);
    definitions.put_varint(0);
    detail::binary_writer root;
    root.put(static_cast<std::uint8_t>(detail::type_code::ref));
    detail::binary_writer objects;
    objects.put_varint(0);
    detail::binary_writer out;
    static_cast<void>(out.buffer().extend(detail::header_size));
    out.put(detail::object_id{1});
    out.put(detail::object_id{1});
    const std::size_t tables_start = out.buffer().size();
    detail::write_section(out, detail::section::definitions, definitions);
    detail::write_section(out, detail::section::root, root);
    detail::write_section(out, detail::section::objects, objects);
    detail::write_section(out, kind, contents);
    detail::seal_frame(out.buffer(), tables_start);
    return out.buffer();
}

TEST_CASE_METHOD(workshop, "a kept saver holds none of the ports that a file listed") {
    detail::binary_writer ports;
    for (int count = 0; count < 200'000; ++count) {
        ports.put_string("A.b");
    }
    const keel::byte_buffer file = file_of_class("A", detail::section::ports, ports);
    const std::size_t before = support::heap_in_use();
    CHECK(value_of(keel::document::from_bytes(file)).to_bytes());
    CHECK(support::heap_in_use() <= before + detail::plan_cache::largest_entry);
}

TEST_CASE_METHOD(workshop, "a kept loader holds none of the findings of a report") {
    detail::binary_writer wires;
    for (int count = 0; count < 200; ++count) {
        for (const char* const port : {"signal", "slot"}) {
            wires.put(detail::object_id{1});
            wires.put_string(port);
        }
        wires.put_varint(0); // flags
        wires.put_varint(0); // arguments
    }
    const keel::byte_buffer file =
        file_of_class(std::string(20'000, 'A'), detail::section::wires, wires);
    keel::load_report report;
    const std::size_t before = support::heap_in_use();
    CHECK(keel::from_bytes<ref<keel::any_object>>(types, file,
                                                  {.unknown = unknown::keep, .report = &report}));
    CHECK(report.entries.back().count == 200);
    CHECK(support::heap_in_use() <= before + detail::plan_cache::largest_entry);
}

TEST_CASE_METHOD(workshop, "a stream's messages of several types each keep their own plan") {
    keel::memory_pipe pipe;
    keel::writer out{types, pipe};
    keel::load_report report;
    keel::reader in{types, pipe, {.unknown = unknown::skip, .report = &report}};
    for (int round = 0; round < 4; ++round) {
        REQUIRE(out.write(std::vector{Note{"a", {}, round}}));
        REQUIRE(out.write(std::vector{Note{"b", {}, round}}));
        REQUIRE(out.write(round));
        CHECK(value_of(in.read<std::vector<Note>>()).at(0).stars == round);
        CHECK(report.empty());
        CHECK(value_of(in.read<std::vector<ShortNote>>()).at(0).text == "b");
        CHECK(report.text() == "skipped the field ShortNote.stars (1)\n");
        CHECK(in.read<Note>().error().code() == errc::wrong_type);
        CHECK(value_of(in.read<double>()) == round);
    }
}

} // namespace
