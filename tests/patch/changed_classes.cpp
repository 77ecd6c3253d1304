#include "support/no_leaks.hpp"
#include "support/saving.hpp"

#include <keel/json.hpp>
#include <keel/patch.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace {

using support::no_leaks;
using support::refused;
using support::succeeded;
using support::value_of;

namespace first {

struct Size {
    int width, height;
};

class Part;

struct PartData {
    int speed = 1;
    int degrees = 0;
    int weight = 0;
    Size size{};
    std::string note;
    std::vector<keel::ref<Part>> parts;
};
class Part : public keel::object<Part, PartData> {};

struct GadgetData {
    int charge = 0;
};
class Gadget : public keel::object<Gadget, Part, GadgetData> {};

const keel::catalog types{keel::registry<Part, Gadget>{}};

} // namespace first

/// A later program. It has no `note` and no Gadget.
namespace second {

class Part : public keel::object<Part> {
public:
    double velocity = 1;
    float turns = 0;
    int area = 0;
    std::vector<keel::ref<Part>> parts;

    friend constexpr auto describe(keel::tag<Part>) {
        return keel::members(keel::member<&Part::velocity>(), keel::member<&Part::turns>(),
                             keel::member<&Part::area>(), keel::member<&Part::parts>(),
                             keel::renamed("speed", "velocity"), keel::retired("weight"),
                             keel::converted<int>("degrees",
                                                  [](Part& part, int degrees) {
                                                      part.turns =
                                                          static_cast<float>(degrees) / 360;
                                                  }),
                             keel::converted<first::Size>("size", [](Part& part, first::Size size) {
                                 part.area = size.width * size.height;
                             }));
    }
};

const keel::catalog types{keel::registry<Part>{}};

} // namespace second

/// A still later program. It has a `note` again.
namespace third {

struct PartData {
    std::string note = "kept";
    int area = 0;
};
class Part : public keel::object<Part, PartData> {};

const keel::catalog types{keel::registry<Part>{}};

/// The text of a Part. A negative area is left out.
std::string text_with(int area) {
    const keel::ref<Part> part = keel::make<Part>();
    keel::set_persistent_id(*part, "top");
    part->area = area;
    std::string text = value_of(keel::to_json(types, part));
    if (const std::size_t end = text.find("-1"); end != std::string::npos) {
        const std::size_t begin = text.rfind(',', end);
        text.erase(begin, end + 2 - begin);
    }
    return text;
}

} // namespace third

/// One graph in both programs.
class two_programs : public no_leaks {
public:
    keel::ref<first::Part> old_root = make_graph();
    keel::ref<second::Part> root = value_of(keel::from_bytes<keel::ref<second::Part>>(
        second::types, file(), {.unknown = keel::unknown::keep}));

    [[nodiscard]] keel::byte_buffer file() const {
        return value_of(keel::to_bytes(first::types, old_root, {.ids = keel::ids::all}));
    }

    /// What the first program makes of the second one's graph.
    [[nodiscard]] keel::ref<first::Part> sent_back() const {
        return value_of(keel::from_bytes<keel::ref<first::Part>>(
            first::types, support::bytes_of(root, second::types),
            {.unknown = keel::unknown::skip}));
    }

    template <class Edit>
    keel::patch patch_of(Edit edit) {
        const keel::snapshot before = value_of(keel::take_snapshot(first::types, old_root));
        edit();
        return support::reloaded(value_of(keel::diff(before, old_root)));
    }

private:
    static keel::ref<first::Part> make_graph() {
        keel::ref<first::Part> made = keel::make<first::Part>();
        const keel::ref<first::Gadget> gadget = keel::make<first::Gadget>();
        gadget->charge = 7;
        gadget->note = "spare";
        made->note = "top";
        made->size = {2, 3};
        made->parts.emplace_back(gadget);
        return made;
    }
};

} // namespace

TEST_CASE_METHOD(two_programs, "A patch follows renamed, widened, retired and converted fields") {
    const keel::patch change = patch_of([&] {
        old_root->speed = 5;
        old_root->weight = 9;
        old_root->degrees = 90;
    });
    REQUIRE(succeeded(keel::apply(second::types, change, root)));
    CHECK(root->velocity == 5);
    CHECK(root->turns == 0.25F);
    REQUIRE(succeeded(keel::apply(second::types, change.inverse(), root)));
    CHECK(root->velocity == 1);
    CHECK(root->turns == 0);
}

TEST_CASE_METHOD(two_programs, "A patch of a part of a converted field is refused") {
    const keel::patch change = patch_of([&] { old_root->size.width = 4; });
    CHECK(refused(keel::apply(second::types, change, root), keel::errc::wrong_type, "size"));
    CHECK(root->area == 6);
}

TEST_CASE_METHOD(two_programs, "A patch of an unknown field is refused, or skipped and reported") {
    const keel::patch change = patch_of([&] {
        old_root->speed = 5;
        old_root->note = "new";
    });
    CHECK(refused(keel::apply(second::types, change, root), keel::errc::unknown_name, "note"));
    CHECK(root->velocity == 1);
    keel::load_report report;
    REQUIRE(succeeded(keel::apply(second::types, change, root,
                                  {.unknown = keel::unknown::skip, .report = &report})));
    CHECK(root->velocity == 5);
    CHECK(report.text().find("note") != std::string::npos);
}

TEST_CASE_METHOD(two_programs, "Kept fields and classes come back with their object") {
    const keel::snapshot before = value_of(keel::take_snapshot(second::types, root));
    root->parts.clear();
    const keel::patch change = support::reloaded(value_of(keel::diff(before, root)));
    SECTION("by a snapshot") {
        REQUIRE(succeeded(keel::restore(before, root)));
    }
    SECTION("by a saved patch") {
        REQUIRE(succeeded(keel::apply(second::types, change.inverse(), root)));
    }
    const keel::ref<first::Part> back = sent_back();
    REQUIRE(back->parts.size() == 1);
    CHECK(back->note == "top");
    CHECK(back->parts[0]->note == "spare");
    CHECK(keel::cast<first::Gadget>(back->parts[0])->charge == 7);
}

TEST_CASE_METHOD(two_programs, "Kept data that a load in place changed is restored") {
    const keel::snapshot before = value_of(keel::take_snapshot(second::types, root));
    const second::Part* const gadget = root->parts[0].get();
    old_root->note = "edited";
    keel::cast<first::Gadget>(old_root->parts[0])->charge = 8;
    REQUIRE(succeeded(
        keel::from_bytes_into(second::types, root, file(), {.unknown = keel::unknown::keep})));
    CHECK(root->parts[0].get() == gadget);
    CHECK(sent_back()->note == "edited");
    CHECK(keel::cast<first::Gadget>(sent_back()->parts[0])->charge == 8);

    REQUIRE(succeeded(keel::restore(before, root)));
    CHECK(sent_back()->note == "top");
    CHECK(keel::cast<first::Gadget>(sent_back()->parts[0])->charge == 7);
}

TEST_CASE_METHOD(two_programs, "An object with kept data that is made again saves the same bytes") {
    old_root->parts.emplace_back(keel::make<first::Gadget>());
    old_root->parts.emplace_back(keel::make<first::Part>())->note = "inner";
    root = value_of(keel::from_bytes<keel::ref<second::Part>>(second::types, file(),
                                                              {.unknown = keel::unknown::keep}));
    const auto saved = [&] { return support::hex_of(support::bytes_of(root, second::types)); };
    const std::string bytes = saved();
    const keel::snapshot before = value_of(keel::take_snapshot(second::types, root));
    keel::history edits{second::types, root};
    root->parts.resize(1);
    SECTION("by an undo") {
        REQUIRE(succeeded(edits.commit("Delete", root)));
        REQUIRE(succeeded(edits.undo()));
    }
    SECTION("by a snapshot") {
        REQUIRE(succeeded(keel::restore(before, root)));
    }
    SECTION("by a saved patch") {
        const keel::patch change = support::reloaded(value_of(keel::diff(before, root)));
        REQUIRE(succeeded(keel::apply(second::types, change.inverse(), root)));
    }
    CHECK(saved() == bytes);
}

TEST_CASE_METHOD(no_leaks, "A save after a reload leaves out the fields that the file lacked") {
    const std::vector<int> areas{-1, 5, -1, 0, -1};
    const keel::load_options keep{.unknown = keel::unknown::keep};
    keel::ref<second::Part> root;
    keel::history edits{second::types, root};
    const auto check_like_a_load = [&](int area) {
        const auto fresh = value_of(
            keel::from_json<keel::ref<second::Part>>(second::types, third::text_with(area), keep));
        CHECK(value_of(keel::to_json(second::types, root)) ==
              value_of(keel::to_json(second::types, fresh)));
    };
    for (const int area : areas) {
        REQUIRE(succeeded(keel::from_json_into(second::types, root, third::text_with(area), keep)));
        check_like_a_load(area);
        REQUIRE(succeeded(edits.commit("Reload")));
    }
    for (std::size_t left = areas.size() - 1; left != 0; --left) {
        REQUIRE(succeeded(edits.undo()));
        check_like_a_load(areas[left - 1]);
    }
}
