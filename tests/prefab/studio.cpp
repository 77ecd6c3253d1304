#include "prefab/studio.hpp"

#include <iterator>

namespace studio {

using support::require_success;
using support::value_of;

void Spawner::on_loaded() {
    health *= 2;
    children.push_back(keel::make<Node>());
    children.back()->name = "spark";
}

const keel::catalog& types() {
    static const keel::catalog all{keel::registry<Node, Spawner>{}};
    return all;
}

node make_node(const std::string& name, std::vector<node> children) {
    node made = keel::make<Node>();
    made->name = name;
    made->children = std::move(children);
    keel::set_persistent_id(*made, name);
    return made;
}

node named(const node& root, std::string_view name) {
    node found = !root || root->name == name ? root : named(root->held, name);
    for (std::size_t index = 0; root && !found && index < root->children.size(); ++index) {
        found = named(root->children[index], name);
    }
    return found;
}

std::string children_of(const node& parent) {
    std::string names;
    for (const node& each : parent->children) {
        names += names.empty() ? "" : " ";
        names += each ? each->name : "null";
    }
    return names;
}

std::string state_of(const node& root) {
    const keel::byte_buffer bytes = value_of(
        keel::to_bytes(types(), root, {.ids = keel::ids::none, .prefabs = keel::prefabs::baked}));
    // The text shows what differs, and its ids follow from the seed.
    const keel::document file = value_of(keel::document::from_bytes(bytes));
    keel::seed_ids(1);
    std::string text = value_of(keel::to_json({}, file));
    keel::seed_ids(std::nullopt);
    return text.substr(0, std::min(text.find("\n  \"ports\""), text.find("\n  \"schema\"")));
}

std::string overrides_of(const node& instance) {
    return value_of(keel::overrides(types(), *instance)).text();
}

project::project() : assets(types(), {.text = keel::json_form}) {
    assets.mount(value_of(keel::folder::open(folder.path / ".")));
}

void project::save(const std::string& key, const node& root, const keel::save_options& options) {
    keel::save_options with_ids = options;
    with_ids.ids = keel::ids::all;
    require_success(key.ends_with(".json")
                        ? keel::save_json(types(), root, folder.path / key, with_ids)
                        : keel::save(types(), root, folder.path / key, with_ids));
}

keel::result<node> project::try_load(const std::string& key, keel::load_options options) {
    options.context = {assets};
    return key.ends_with(".json") ? keel::load_json<node>(types(), folder.path / key, options)
                                  : keel::load<node>(types(), folder.path / key, options);
}

node project::load(const std::string& key, keel::load_report* report) {
    return value_of(try_load(key, {.report = report}));
}

void project::edit(const std::string& key, const std::function<void(const node&)>& change) {
    {
        const node root = load(key);
        change(root);
        save(key, root);
    }
    require_success(assets.reload(key));
}

node project::instantiate(const std::string& key) {
    return value_of(keel::instantiate<Node>(assets, key));
}

node project::reopened(const node& root, const std::string& key) {
    save(key, root);
    return load(key);
}

} // namespace studio
