//! What a GPU would run, on the CPU: candle's compositions, and the CUDA kernels under the emulator.

use mrcsum::nn::candle::{self, Tensor};
use mrcsum::nn::{Init, Linear, OrCompute, Params};
use mrcsum::{Backend, Device, Kernels, Length, Loader, Precision, Remedy};
use mrcsum_tests::{TEXT4, assert_close, tiny_encoder, toy_corpus, toy_papers, toy_recipe, values};

use crate::training::{Workbench, correct, load};
use mrcsum_tests::assert_fails;

fn backend(kernels: Kernels, precision: Precision) -> Backend {
    Backend::default().with_kernels(kernels).unwrap().with_precision(precision).unwrap()
}

fn assert_matches_the_cpu(kernels: Kernels) {
    for precision in [Precision::F32, Precision::Bf16, Precision::F16] {
        let mut checks = mrcsum_gpu_check::check(&backend(kernels, precision)).unwrap();
        assert!(checks.iter().all(|check| check.gradients > 0.0
            || check.name == "AdamW"
            || check.name == "cross-entropy"));
        checks.retain(|check| !check.passes());
        assert!(checks.is_empty(), "in {precision:?}: {checks:#?}");
    }
}

#[test]
fn the_compositions_give_the_cpus_values_and_gradients() {
    assert_matches_the_cpu(Kernels::Composed);
}

#[cfg(feature = "emulator")]
#[test]
fn the_cuda_kernels_give_the_cpus_values_and_gradients() {
    assert_matches_the_cpu(Kernels::Cuda);
}

#[test]
fn the_cpus_bf16_product_is_close_to_f32_or_refused() -> candle::Result<()> {
    let Ok(bf16) = Backend::default().with_precision(Precision::Bf16) else {
        assert_fails(Backend::default().with_precision(Precision::Bf16), &["AVX-512 BF16"]);
        return Ok(());
    };
    let params = Params::new().with_seed(Some(1));
    // The last shape is not whole blocks, and stays in f32.
    for (rows, inputs, outputs) in [(1, 64, 64), (13, 128, 192), (700, 192, 64), (5, 64, 10)] {
        let x = Params::new().with_seed(Some(2)).with_trainable(true);
        let x = x.tensor("x", &[rows, inputs], Init::Normal(1.0)).unwrap();
        let run = |params: &Params| -> candle::Result<[Tensor; 2]> {
            let y = Linear::new(params, inputs, outputs).unwrap().forward_gelu(&x)?;
            Ok([y.sqr()?.sum_all()?.backward()?.get(&x).unwrap().clone(), y])
        };
        for (found, expected) in
            run(&params.clone().with_backend(&bf16))?.iter().zip(&run(&params)?)
        {
            assert_close("a bf16 product", found, expected, 0.01);
            assert_eq!(values(found) == values(expected), outputs == 10);
        }
    }
    Ok(())
}

/// One step without dropout, whose masks depend on how windows are batched.
fn one_step(head: &str, encoder: &str) -> String {
    format!(
        "name = 'step'\n[query]\nlda_topics = 3\n{head}\ndropout = 0.0\n{encoder}\ndropout = 0.0\n\
         [training]\nepochs = 2\nbatch_size = 6"
    )
}

#[test]
fn every_head_trains_and_scores_in_batches_as_it_does_on_the_cpu() {
    let (span, tstr) =
        ("[head]\nvector_dropout = 0.0", "[tstr]\nheads = 2\nfeed_forward = 8\nlayers = 1");
    let long = "'full'\ngradient_checkpointing = true\nlongformer = { tokens = 128, attention_window = 16 }";
    let enriched = format!("{span}\nwidth = 8\nsurface_features = true\ncontext = true");
    let lora = "{ lora = { rank = 2, alpha = 4, all_linear = true } }";
    let cuda = if cfg!(feature = "emulator") { Kernels::Cuda } else { Kernels::Composed };
    for (head, tuning, kernels) in [
        (span, "'full'", Kernels::Composed),
        (&enriched, "'frozen'", Kernels::Composed),
        (&enriched, lora, cuda),
        (tstr, long, Kernels::Composed),
        (tstr, "{ top = 1 }", cuda),
    ] {
        let bench = Workbench::new();
        let corpus = |count| if head == tstr { toy_papers(count) } else { toy_corpus(count, 1) };
        std::fs::write(bench.path("train.jsonl"), corpus(6)).unwrap();
        std::fs::write(bench.path("validation.jsonl"), corpus(1)).unwrap();
        let other = backend(kernels, Precision::F32).with_batch_tokens(300);
        let run = |name: &str, backend: Backend| {
            let recipe = one_step(head, &tiny_encoder(tuning));
            bench.training(&recipe).with_backend(backend.clone()).run(bench.path(name)).unwrap();
            let log = std::fs::read_to_string(bench.path(name).join("metrics.jsonl")).unwrap();
            let rows =
                log.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
            let figures =
                rows.flat_map(|row| [row["loss"].as_f64(), row["gradient_norm"].as_f64()]);
            let model = Loader::new().with_backend(backend).load(bench.path("cpu"));
            let summary = model.unwrap().summarize_text(TEXT4, Length::Auto).unwrap();
            let scores = summary.sentences().iter().map(|sentence| sentence.score().into());
            figures.flatten().chain(scores).collect::<Vec<f64>>()
        };
        let (expected, found) = (run("cpu", Backend::default()), run("other", other));
        assert_eq!(found.len(), 8);
        let is_close = expected.iter().zip(&found).all(|(a, b)| (a / b - 1.0).abs() < 2e-3);
        assert!(is_close, "{head}, {tuning}: {found:?}, not {expected:?}");
    }
}

#[test]
fn mixed_precision_learns_a_model_that_the_cpu_can_run() {
    let (bench, recipe) = (Workbench::new(), toy_recipe(&tiny_encoder("{ top = 1 }")));
    let run = |precision| {
        bench
            .training(&recipe)
            .with_backend(backend(Kernels::Composed, precision))
            .run(bench.path("model"))
    };
    assert_eq!(run(Precision::F16).unwrap_err().remedy(), Some(Remedy::Bf16));
    run(Precision::Bf16).unwrap();
    assert!(correct(&load(&bench.path("model"))) >= 24);
}

#[test]
fn what_a_build_or_a_device_lacks_is_refused_with_advice() {
    for name in ["auto", "cpu", "cuda:3", "metal"] {
        assert_eq!(name.parse::<Device>().unwrap().to_string(), name);
    }
    assert_fails("cuda:x".parse::<Device>(), &["cuda:N"]);
    let error = Backend::open(Device::Cuda(999)).unwrap_err();
    assert!(error.to_string().contains("cuda:999") && error.remedy().is_some());
    let error = Backend::default().with_precision(Precision::F16).unwrap_err();
    assert!(error.to_string().contains("needs a GPU") && error.remedy() == Some(Remedy::Int8));
    let full =
        candle::Error::Msg("DriverError(CUDA_ERROR_OUT_OF_MEMORY, \"out of memory\")".into());
    assert_eq!(Err::<(), _>(full).or_compute().unwrap_err().remedy(), Some(Remedy::SmallerBatches));
}
