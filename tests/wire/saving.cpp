#include "support/saving.hpp"

#include "support/circuit.hpp"
#include "support/results.hpp"
#include "support/wiring.hpp"

#include <keel/stream.hpp>
#include <keel/wire.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace {

using namespace circuit;
using keel::compound;
using keel::errc;
using support::refused;
using support::value_of;

using Devices = std::vector<keel::ref<Device>>;

/// A file in two parts that a test may change.
struct open_file {
    explicit open_file(const keel::byte_buffer& file)
        : open_file(value_of(keel::detail::open_frame(file))) {}
    explicit open_file(const keel::detail::frame& parts)
        : body(support::text_of(parts.body)), tables(support::text_of(parts.tables)) {}

    /// Changes a short name in the tables to another of its length.
    void rename(std::string_view name, std::string_view other) {
        REQUIRE(name.size() == other.size());
        REQUIRE(tables.find(name) != std::string::npos);
        tables.replace(tables.find(name), name.size(), other);
    }

    /// With checksums that are right for it.
    [[nodiscard]] keel::result<Devices> load() const {
        keel::byte_buffer file;
        static_cast<void>(file.extend(keel::detail::header_size));
        file.append(body.data(), body.size());
        file.append(tables.data(), tables.size());
        keel::detail::seal_frame(file, file.size() - tables.size());
        return keel::from_bytes<Devices>(types(), file);
    }

    std::string body;
    std::string tables;
};

struct saving_bench : bench {
    [[nodiscard]] keel::byte_buffer saved() const {
        return support::bytes_of(Devices{button, speaker}, types());
    }

    /// Puts the file's objects in the place of the bench's.
    void take(const open_file& file) {
        const Devices loaded = value_of(file.load());
        button = keel::cast<Button>(loaded.at(0));
        speaker = keel::cast<Speaker>(loaded.at(1));
    }

    void reload() { take(open_file{saved()}); }

    void wire_every_kind_of_constant() {
        speaker->name = "self";
        keel::wire<&Button::turned, &Speaker::play>(*button, *speaker, "creak");
        wire("turned", "play", keel::from_signal, 0.5);
        wire("turned", "aim", Vec3{1, 2, 3}, Tone::high);
        wire("turned", "show", 2.5F);
        wire("turned", "show", "text");
        wire("turned", "face", speaker);
        wire("turned", "toggle");
    }
};

TEST_CASE_METHOD(saving_bench, "wires come back in order with their constants") {
    wire_every_kind_of_constant();
    const keel::byte_buffer first = saved();
    button->turned.connect<&Speaker::toggle>(*speaker);
    reload();
    CHECK(std::ranges::equal(saved(), first));
    button->turned(7);
    CHECK(speaker->heard() == R"(play("creak", 7) play("7", 0.5) aim({x: 1, y: 2, z: 3}, high) )"
                              R"(show(2.5) show("text") face("self") toggle())");
    CHECK(keel::wires_to(*speaker).at(3).constants.at(0).is<float>());
}

TEST_CASE_METHOD(saving_bench, "a wire comes back blocked or to fire once, unless it is gone") {
    wire("clicked", "show", "blocked").block();
    wire("clicked", "show", "once").once();
    wire("clicked", "show", "removed").disconnect();
    reload();
    button->clicked();
    button->clicked();
    CHECK(speaker->heard() == R"(show("once"))");

    reload();
    REQUIRE(keel::wires_from(*button).size() == 1);
    keel::wires_from(*button)[0].link.unblock();
    button->clicked();
    CHECK(speaker->heard() == R"(show("blocked"))");
}

TEST_CASE_METHOD(saving_bench, "a wire reaches a target that only one handle owns") {
    button->parts = {keel::make<Speaker>()};
    value_of(keel::wire(types(), *button, "clicked", *button->parts[0], "toggle"));
    reload();
    button->clicked();
    CHECK(keel::cast<Speaker>(button->parts.at(0))->heard() == "toggle()");
}

TEST_CASE_METHOD(saving_bench, "a wire brings no object into the file") {
    const auto outsider = keel::make<Speaker>();
    outsider->name = "outsider";
    keel::wire<&Button::clicked, &Speaker::play>(*button, *outsider, "unheard", 1);
    wire("clicked", "follow", outsider);
    CHECK(!support::mentions(saved(), "outsider"));
    CHECK(!support::mentions(saved(), "unheard"));
    reload();
    button->clicked();
    CHECK(speaker->heard() == R"(follow("none"))");
    CHECK(outsider->heard().empty());
}

TEST_CASE_METHOD(saving_bench,
                 "a constructor's wires are not doubled, and are there for the hook") {
    button = keel::make<Doorbell>();
    reload();
    reload();
    const keel::ref<Doorbell> bell = keel::cast<Doorbell>(button);
    CHECK(bell->clicks_at_load == 3);
    bell->clicked();
    CHECK(bell->chime->heard() == "toggle()");
    CHECK(bell->buzzer->heard() == "toggle()");
}

TEST_CASE_METHOD(saving_bench, "a constructor's wire that was removed stays removed") {
    button = keel::make<Doorbell>();
    keel::wires_to(*button).at(0).link.disconnect();
    reload();
    CHECK(keel::wires_to(*button).empty());
}

TEST_CASE_METHOD(saving_bench, "a renamed signal and slot keep their wires") {
    wire("clicked", "show", 1);
    open_file file{saved()};
    file.rename("clicked", "pressed");
    file.rename("show", "blab");
    CHECK(refused(file.load(), errc::unknown_name, "Button.pressed -> Speaker.blab"));
    CHECK(refused(file.load(), errc::unknown_name, "add keel::renamed"));
    CHECK(alive() == 2);

    file.rename("blab", "tell");
    take(file);
    CHECK(keel::wires_from(*button).at(0).signal_name == "clicked");
    button->clicked();
    CHECK(speaker->heard() == "show(1)");
}

TEST_CASE_METHOD(saving_bench, "a load fails, naming both ends, if a slot's type has changed") {
    wire("clicked", "show", "text");
    open_file file{saved()};
    file.rename("show", "face");
    CHECK(refused(file.load(), errc::wrong_type,
                  "Button.clicked -> Speaker.face (offset 132): argument 1"));
}

TEST_CASE_METHOD(saving_bench, "changed wires with right checksums load or fail, and never leak") {
    wire_every_kind_of_constant();
    wire("sent", "play").once();
    wire("clicked", "follow", button).block();
    const open_file sample{saved()};
    std::mt19937 random{1};
    std::size_t loads = 0;
    std::set<errc> refusals;
    for (int trial = 0; trial < 3000; ++trial) {
        open_file file = sample;
        for (auto changes = 1 + random() % 2; changes != 0; --changes) {
            std::string& part = random() % 4 == 0 ? file.body : file.tables;
            // Small numbers are the ids, counts, flags and type codes.
            part[random() % part.size()] =
                static_cast<char>(random() % (trial % 2 == 0 ? 16 : 256));
        }
        CAPTURE(trial);
        if (const keel::result<Devices> loaded = file.load()) {
            ++loads;
            // A Tone without a name loads, and is then refused.
            const auto again = keel::to_bytes(types(), *loaded);
            REQUIRE((again || again.error().reason().find("of Tone") != std::string::npos));
            for (const keel::ref<Device>& device : *loaded) {
                if (const keel::ref<Button> sender = keel::cast<Button>(device)) {
                    sender->clicked();
                    sender->turned(1);
                    sender->sent(compound{"bang", 1});
                }
            }
        } else {
            refusals.insert(loaded.error().code());
        }
        REQUIRE(alive() == 2);
    }
    CHECK(loads > 50);
    CHECK(refusals.contains(errc::damaged));
    CHECK(refusals.contains(errc::unknown_name));
    CHECK(refusals.contains(errc::wrong_type));
}

} // namespace
