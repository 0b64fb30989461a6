mod backends;
mod eyaml;
mod layers;
mod merges;
mod node;
mod reads;
mod values;
