// Objects that are added, moved and deleted, and the handles and wires between them.

#include "level.hpp"

#include <catch2/generators/catch_generators.hpp>

namespace merge_tests {
namespace {

using at = const level&;

std::string house_in_either_form(const edit& more = {}) {
    return level::of(house(more)).file(GENERATE(true, false));
}

} // namespace

TEST_CASE("two identical crates both stay, each with its wire, and a new class is in the schema") {
    const auto add_crate = [](at own) {
        const keel::ref<Node> crate = own["hall"].children.emplace_back(keel::make<Node>());
        keel::wire<&Node::clicked, &Node::open>(*crate, own["door"], 1, 2);
    };
    const level merged = merge_edits(
        house_in_either_form(),
        [&](at own) {
            add_crate(own);
            own.add<Lamp>("attic", "new lamp");
        },
        add_crate);
    const std::vector<keel::ref<Node>>& children = merged["hall"].children;
    REQUIRE(children.size() == 5);
    CHECK(keel::persistent_id(*children[3]) != keel::persistent_id(*children[4]));
    CHECK(value_of(keel::from_json<keel::document>({}, merged.file())).wires().size() == 2);
    CHECK(keel::is<Lamp>(merged["new lamp"]));
}

TEST_CASE("a move and edits of two leaves give one object with both") {
    const level merged = merge_edits(
        house_in_either_form(), [](at own) { own["lamp"].position.x = 1; },
        [](at own) {
            own["lamp"].position.y = 2;
            own.move("lamp", "cellar");
        });
    CHECK(merged.children_of("hall") == "door button");
    CHECK(merged.children_of("cellar") == "barrel lamp");
    CHECK(merged["lamp"].position.x == 1);
    CHECK(merged["lamp"].position.y == 2);
}

TEST_CASE("two values for one field clash") {
    const clash found = clash_edits(
        house_in_either_form(), [](at own) { own["door"].health = 5; },
        [](at own) { own["door"].health = 7; });
    CHECK(found.report == "door.health: ours has 5, theirs has 7 (it was 0)\n");
    CHECK(level::of(found.ours)["door"].health == 5);
    CHECK(level::of(found.theirs)["door"].health == 7);
}

TEST_CASE("a deletion clashes with a new wire or handle to the object") {
    const std::string base = house_in_either_form();
    const auto remove_door = [](at own) { own.take("door"); };
    const clash wired = clash_edits(base, remove_door, [](at own) { own.wire("button", "door"); });
    CHECK(wired.report == "button.clicked: ours deletes door, theirs uses it here\n");
    CHECK(!level::of(wired.ours).has("door"));
    CHECK(level::of(wired.theirs).children_of("hall") == "lamp door button");
    CHECK(contains(diff(wired.ours, wired.theirs), "button.clicked: wired to door.open(0, 0)"));

    const clash aimed =
        clash_edits(base, remove_door, [](at own) { own["barrel"].target = own.get("door"); });
    CHECK(contains(aimed.report, "barrel.target: ours deletes door"));
    const level kept = level::of(aimed.theirs);
    CHECK(kept["barrel"].target.lock() == kept.get("door"));

    const clash shared =
        clash_edits(base, remove_door, [](at own) { own["barrel"].held = own.get("door"); });
    CHECK(contains(shared.report, "barrel.held: ours deletes door"));
}

TEST_CASE("a deletion clashes with an edit of a descendant, and comes back whole") {
    const clash found = clash_edits(
        house_in_either_form([](at own) {
            own.wire("barrel", "door");
            own["attic"].target = own.get("lamp");
        }),
        [](at own) { own.take("hall"); }, [](at own) { own["lamp"].health = 3; });
    CHECK(found.report == "lamp.health: ours deletes lamp, theirs edits it\n");
    CHECK(!level::of(found.ours).has("door"));
    const level kept = level::of(found.theirs);
    CHECK(kept.children_of("hall") == "lamp door button");
    CHECK(kept["attic"].target.lock()->health == 3);
    CHECK(contains(diff(found.ours, found.theirs), "barrel.clicked: wired to door"));
}

TEST_CASE("an object that is moved out of or into a deleted one is lost on neither side") {
    const std::string base = house_in_either_form();
    const auto remove_hall = [](at own) { own.take("hall"); };
    const clash out = clash_edits(base, remove_hall, [](at own) { own.move("lamp", "attic"); });
    CHECK(contains(out.report, "hall.children: ours deletes hall"));
    CHECK(level::of(out.theirs).children_of("attic") == "lamp");
    CHECK(level::of(out.theirs).children_of("hall") == "door button");

    const clash in = clash_edits(base, remove_hall, [](at own) { own.move("barrel", "hall"); });
    const level ours = level::of(in.ours);
    CHECK(ours["barrel"].parent.lock() == ours.get("cellar"));
    CHECK(level::of(in.theirs).children_of("hall") == "lamp door button barrel");
}

TEST_CASE("deletions that overlap, or that only cut handles, do not clash") {
    const std::string base = house([](at own) {
        own.wire("barrel", "door");
        own["attic"].target = own.get("door");
    });
    CHECK(!merge_edits(
               base, [](at own) { own.take("hall"); }, [](at own) { own.take("lamp"); })
               .has("hall"));
    CHECK(!merge_edits(
               base, [](at own) { own.take("door"); }, [](at own) { own.take("barrel"); })
               .has("door"));
    const level aimed = merge_edits(
        base, [](at own) { own.take("door"); },
        [](at own) { own["attic"].target = own.get("lamp"); });
    CHECK(aimed["attic"].target.lock() == aimed.get("lamp"));
}

TEST_CASE("a deletion follows an object that the other side has only moved") {
    const level merged = merge_edits(
        house(), [](at own) { own.take("lamp"); },
        [](at own) { own["attic"].children.push_back(own.take("lamp")); });
    CHECK(!merged.has("lamp"));
    CHECK(merged["attic"].children.empty());
}

TEST_CASE("moves of one object to two parents clash") {
    const clash found = clash_edits(
        house_in_either_form(), [](at own) { own.move("lamp", "cellar"); },
        [](at own) { own.move("lamp", "attic"); });
    CHECK(
        contains(found.report, "lamp: ours puts it in cellar.children, theirs in attic.children"));
    CHECK(level::of(found.ours).children_of("cellar") == "barrel lamp");
    CHECK(level::of(found.ours).children_of("attic").empty());
    CHECK(level::of(found.theirs).children_of("cellar") == "barrel");
    CHECK(level::of(found.theirs).children_of("attic") == "lamp");
}

TEST_CASE("crossed moves that would make a ring clash") {
    // A second owner keeps the ring reachable.
    const bool is_shared = GENERATE(false, true);
    const clash found = clash_edits(
        house_in_either_form(
            [&](at own) { own["attic"].held = is_shared ? own.get("hall") : nullptr; }),
        [](at own) { own.move("hall", "barrel"); }, [](at own) { own.move("cellar", "lamp"); });
    CHECK(contains(found.report,
                   "ours puts hall in barrel.children, theirs puts cellar in lamp.children"));
    const level ours = level::of(found.ours);
    CHECK(ours.children_of("root").starts_with("cellar attic"));
    CHECK(ours["cellar"].parent.lock() == ours.root);
    CHECK(level::of(found.theirs).children_of("root").starts_with("hall attic"));
    CHECK(level::of(found.theirs).children_of("lamp") == "cellar");
}

TEST_CASE("a shared object may gain an owner on each side, and goes when it loses all") {
    const std::string base =
        house([](at own) { own["lamp"].held = own["door"].held = own.take("barrel"); });
    const level gained = merge_edits(
        base, [](at own) { own["attic"].held = own.get("barrel"); },
        [](at own) { own["hall"].held = own.get("barrel"); });
    CHECK(gained["attic"].held == gained["hall"].held);
    const auto let_go = [](at own) { own["lamp"].held = nullptr; };
    CHECK(!merge_edits(base, let_go, [](at own) { own["door"].held = nullptr; }).has("barrel"));
    const clash found = clash_edits(base, let_go, [](at own) {
        own["barrel"].health = 2;
        own["door"].held = nullptr;
    });
    CHECK(contains(found.report, "barrel: "));
    CHECK(level::of(found.theirs)["barrel"].health == 2);
}

TEST_CASE("an object that loses a clash for one place goes back to where it was") {
    const clash found = clash_edits(
        house(), [](at own) { own["attic"].held = own.take("lamp"); },
        [](at own) { own["attic"].held = own.take("door"); });
    CHECK(found.report == "attic.held: ours has lamp, theirs has door (it was null)\n");
    CHECK(level::of(found.ours).children_of("hall") == "door button");
    CHECK(level::of(found.theirs).children_of("hall") == "lamp button");
}

TEST_CASE("the same change on both sides is there once") {
    const auto picked = [](at own) {
        own.add("hall", "crate");
        own.wire("crate", "door");
        own.move("barrel", "attic");
        own["door"].tiles.push_back(4);
        own.take("button");
    };
    const std::string base = house_in_either_form();
    const std::string common = edited(base, picked);
    const std::string ours = edited(common, [](at own) { own.add("hall", "a"); });
    const auto more = [](at own) {
        own.add("hall", "b");
        own["door"].tiles.push_back(5);
    };
    CHECK(diff(clean_merge(base, ours, edited(common, more)), edited(ours, more)).empty());
}

TEST_CASE("reorders merge with insertions and with each other, unless they contradict") {
    const std::string base = house([](at own) {
        for (const char* const id : {"a", "b", "c", "d", "e", "f"}) {
            own.add("attic", id);
        }
    });
    const auto order = [](std::string_view ids) {
        return [ids](at own) {
            std::vector<keel::ref<Node>> now;
            for (const char id : ids) {
                const std::string name(1, id);
                now.push_back(own.has(name) ? own.get(name)
                                            : (own.add("attic", name), own.get(name)));
            }
            own["attic"].children = now;
        };
    };
    CHECK(merge_edits(base, order("fedcba"), order("abcXdefY")).children_of("attic") ==
          "f e d c X b a Y");
    CHECK(merge_edits(base, order("bcadef"), order("abcefd")).children_of("attic") ==
          "b c a e f d");
    CHECK(merge_edits(base, order("fabcde"), order("abcde")).children_of("attic") == "a b c d e");
    CHECK(merge_edits(base, order("Ybcdef"), order("aXcdef")).children_of("attic") ==
          "Y X c d e f");
    const clash found = clash_edits(base, order("bcadef"), order("bcdefa"));
    CHECK(found.report == "attic.children: ours and theirs put a at different positions\n");
    CHECK(level::of(found.theirs).children_of("attic") == "b c d e f a");
    CHECK(contains(clash_edits(base, order("bacdef"), order("acbdef")).report, "attic.children"));
}

TEST_CASE("empty handles in a list are places that only one side can fill") {
    const std::string base = house([](at own) { own["door"].pockets.resize(3); });
    const auto fill = [](std::size_t place, const char* id) {
        return [=](at own) { own["door"].pockets[place] = own.take(id); };
    };
    const level merged = merge_edits(base, fill(0, "lamp"), fill(2, "barrel"));
    CHECK(merged["door"].pockets ==
          std::vector{merged.get("lamp"), keel::ref<Node>{}, merged.get("barrel")});
    CHECK(
        contains(clash_edits(base, fill(0, "lamp"), fill(0, "barrel")).report, "door.pockets[0]"));
}

TEST_CASE("wires merge by their ends, with their order, constants and flags") {
    const std::string base = house([](at own) {
        own.wire("button", "door", 1, 1);
        own.wire("button", "door", 2, 2);
        own.wire("button", "lamp", 3, 3);
    });
    const auto with = [&](std::initializer_list<std::tuple<const char*, int, int>> wires) {
        return house([&](at own) {
            for (const auto& [to, first, second] : wires) {
                own.wire("button", to, first, second);
            }
        });
    };
    CHECK(
        diff(clean_merge(base, with({{"door", 2, 2}, {"lamp", 4, 3}}),
                         with({{"lamp", 3, 5}, {"door", 1, 1}, {"door", 2, 6}, {"barrel", 0, 0}})),
             with({{"lamp", 4, 5}, {"door", 2, 6}, {"barrel", 0, 0}}))
            .empty());
    CHECK(diff(clean_merge(base, with({{"door", 2, 2}, {"lamp", 3, 3}}),
                           with({{"door", 1, 1}, {"lamp", 3, 3}})),
               with({{"lamp", 3, 3}}))
              .empty());
    const std::string edit_lamp = with({{"door", 1, 1}, {"door", 2, 2}, {"lamp", 4, 3}});
    CHECK(clashing_merge(base, edit_lamp, with({{"door", 1, 1}, {"door", 2, 2}})).report ==
          "button.clicked -> lamp.open: ours edits the wire, theirs removes it\n");
    CHECK(contains(
        clashing_merge(base, edit_lamp, with({{"door", 1, 1}, {"door", 2, 2}, {"lamp", 9, 3}}))
            .report,
        "argument 1: ours has 4, theirs has 9"));
    const std::string once = replaced(base, R"("to": "lamp",)", R"("once": true, "to": "lamp",)");
    CHECK(
        contains(diff(base, clean_merge(base, edit_lamp, once)), "wired to lamp.open(4, 3), once"));
}

TEST_CASE("one new id with different contents clashes") {
    const clash found = clash_edits(
        house(), [](at own) { own.add("attic", "crate").health = 1; },
        [](at own) { own.add("attic", "crate").position.x = 1; });
    CHECK(contains(found.report,
                   "crate.health: both sides add the object; ours has 1, theirs has 0"));
    CHECK(level::of(found.theirs)["crate"].health == 0);
    CHECK(contains(clash_edits(
                       house(), [](at own) { own.add("attic", "crate"); },
                       [](at own) { own.add<Lamp>("attic", "crate"); })
                       .report,
                   "crate.$class: ours has Node, theirs has Lamp"));
}

TEST_CASE("another class merges with edits of the fields that stay, and clashes with new uses") {
    const std::string base = house([](at own) { own.add<Lamp>("attic", "torch"); });
    const auto demote = [](at own) {
        own.take("torch");
        own.add("attic", "torch");
    };
    const level merged = merge_edits(base, demote, [](at own) { own["torch"].health = 2; });
    CHECK((merged["torch"].health == 2 && !keel::is<Lamp>(merged["torch"])));
    const clash dimmed =
        clash_edits(base, demote, [](at own) { keel::cast<Lamp>(&own["torch"])->power = 2; });
    CHECK(contains(dimmed.report, "torch.power"));
    CHECK(keel::is<Lamp>(level::of(dimmed.theirs)["torch"]));
    const clash use = clash_edits(base, demote, [](at own) { own.wire("button", "torch"); });
    CHECK(use.report == "button.clicked: ours makes torch a Node, theirs uses it here as a Lamp\n");
    CHECK(keel::is<Lamp>(level::of(use.theirs)["torch"]));
}

TEST_CASE("without a base, files merge only as far as they agree") {
    const std::string ours = house();
    CHECK(clean_merge("", ours, ours) == ours);
    CHECK(diff(clean_merge("", ours, level::of(ours).file(false)), ours).empty());
    const std::string theirs = house([](at own) { own.add("attic", "crate"); });
    const clash found = clashing_merge("", ours, theirs);
    CHECK(contains(found.report, "attic.children: both sides add the object"));
    CHECK(found.ours == ours);
    CHECK(found.theirs == theirs);
}

TEST_CASE("a side that is cut short or holds conflict markers is refused") {
    const std::string base = house_in_either_form();
    const std::string ours = edited(base, [](at own) { own["door"].health = 1; });
    const std::string theirs = edited(base, [](at own) { own["door"].health = 2; });
    for (const std::string& mine : {base, ours}) {
        const auto cut = try_merge(base, mine, theirs.substr(0, theirs.size() / 2));
        REQUIRE(!cut);
        CHECK(cut.error().file() == "theirs");
    }
    if (is_text(base)) {
        const std::string marked = value_of(try_merge(base, ours, theirs)).bytes;
        CHECK(support::refused(try_merge(base, ours, marked), keel::errc::bad_text,
                               "conflict marker"));
    }
}

TEST_CASE("files without ids merge only if one side is unchanged, but can be compared") {
    const auto without_ids = [](const edit& change) {
        const keel::byte_buffer bytes = value_of(
            keel::to_bytes(types(), level::of(house(change)).root, {.ids = keel::ids::none}));
        return std::string{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    };
    const std::string base = without_ids({});
    const std::string ours = without_ids([](at own) { own["door"].health = 1; });
    CHECK(clean_merge(base, base, ours) == ours);
    CHECK(support::refused(try_merge(base, ours, without_ids([](at own) { own.take("lamp"); })),
                           keel::errc::unknown_name, "save it with ids"));
    CHECK(diff(base, ours).ends_with(".health: 0 -> 1\n"));
    CHECK(diff(base, house()).empty());
}

TEST_CASE("a diff has a line for each change") {
    const std::string before = house_in_either_form();
    const std::string lines = diff(before, house([](at own) {
                                       own["lamp"].position.y = 2;
                                       own["door"].stock["\x1B[2J"] = 3;
                                       own.take("barrel");
                                       own.add("attic", "crate").health = 9;
                                   }));
    for (const char* const line : {"lamp.position.y: 0 -> 2\n", R"(door.stock["\x1B[2J"]: added 3)",
                                   "barrel: removed Node\n", "cellar.children[0]: removed barrel\n",
                                   "crate: new Node\ncrate.health: 9\n"}) {
        CHECK(contains(lines, line));
    }
    CHECK(diff(before, house()).empty());
    CHECK(contains(diff("", before), "hall: new Node"));
}

} // namespace merge_tests
