mod difference;
mod engine;
