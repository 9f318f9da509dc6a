// Times each way in which Spot's library checks a formula on a stored model.
//
// Usage: checking MODEL FORMULA. MODEL has the number of states and the propositions on its first
// line, then `source letter target` lines, where bit i of the letter is proposition i. Prints one
// JSON line for each method. Translation is timed, and loading is not.

#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <sstream>
#include <vector>

#include <spot/tl/parse.hh>
#include <spot/twa/twagraph.hh>
#include <spot/twa/twaproduct.hh>
#include <spot/twaalgos/couvreurnew.hh>
#include <spot/twaalgos/gtec/gtec.hh>
#include <spot/twaalgos/product.hh>
#include <spot/twaalgos/translate.hh>

using Graph = spot::twa_graph_ptr;

static Graph load(const char* path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  std::istringstream head(line);
  unsigned states = 0;
  head >> states;
  Graph model = spot::make_twa_graph(spot::make_bdd_dict());
  model->new_states(states);
  std::vector<bdd> letters{bddtrue};
  for (std::string name; head >> name;) {
    int variable = model->register_ap(name);
    for (size_t letter = 0, count = letters.size(); letter < count; ++letter) {
      letters.push_back(letters[letter] & bdd_ithvar(variable));
      letters[letter] &= bdd_nithvar(variable);
    }
  }
  for (unsigned source, letter, target; file >> source >> letter >> target;)
    model->new_edge(source, target, letters.at(letter));
  return model;
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  Graph model = load(arguments[1]);
  auto lazy = [&](Graph bad) { return spot::otf_product(model, bad); };
  const std::pair<const char*, std::function<bool(Graph)>> methods[] = {
      {"intersects", [&](Graph bad) { return !model->intersects(bad); }},
      {"product", [&](Graph bad) { return spot::product(model, bad)->is_empty(); }},
      {"couvreur99", [&](Graph bad) { return !spot::couvreur99(lazy(bad))->check(); }},
      {"couvreur99_new", [&](Graph bad) { return !spot::couvreur99_new_check(lazy(bad)); }},
  };
  for (const auto& [name, holds_given] : methods) {
    auto start = std::chrono::steady_clock::now();
    spot::formula negation = spot::formula::Not(spot::parse_formula(arguments[2]));
    bool holds = holds_given(spot::translator(model->get_dict()).run(negation));
    std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::cout << std::boolalpha << "{\"method\": \"" << name << "\", \"holds\": " << holds
              << ", \"seconds\": " << taken.count() << "}\n";
  }
}
