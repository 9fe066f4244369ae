//! Each fused layer against candle's plain operations or PyTorch, in values and in gradients.

use mrcsum_nn::candle::{D, Result, Tensor};
use mrcsum_nn::{
    self as nn, AdamW, Attention, Backend, BiGru, Init, LayerNorm, Linear, Params, Pass, Precision,
    Sequence, WeightFile,
};
use mrcsum_tests::{assert_close, fixture, values};
use proptest::prelude::*;

const TOLERANCE: f32 = 1e-4;

fn trainable() -> Params {
    Params::new().with_seed(Some(1)).with_trainable(true)
}

fn random(params: &Params, name: &str, shape: &[usize]) -> Tensor {
    params.tensor(name, shape, Init::Normal(1.0)).unwrap()
}

/// Asserts that the two agree, and so do the gradients of all variables of `params` through them.
#[track_caller]
fn assert_same(params: &Params, fused: Result<Tensor>, plain: Result<Tensor>) {
    let (fused, plain) = (fused.unwrap(), plain.unwrap());
    assert_close("the output", &fused, &plain, TOLERANCE);
    let direction = random(&trainable().with_trainable(false), "direction", plain.dims());
    let [fused, plain] = [fused, plain]
        .map(|output| (output * &direction).unwrap().sum_all().unwrap().backward().unwrap());
    for (name, variable) in params.variables().iter() {
        assert_close(
            name,
            fused.get(variable).expect(name),
            plain.get(variable).expect(name),
            TOLERANCE,
        );
    }
}

fn softmax(x: &Tensor) -> Result<Tensor> {
    let exp = x.broadcast_sub(&x.max_keepdim(D::Minus1)?.detach())?.exp()?;
    exp.broadcast_div(&exp.sum_keepdim(D::Minus1)?)
}

/// A batch of these lengths. `globals` are taken modulo each.
fn batch(lengths: &[usize], globals: &[usize]) -> Vec<Sequence> {
    let sequence = |&length: &usize| {
        Sequence::new(vec![0; length]).with_globals(globals.iter().map(|global| global % length))
    };
    lengths.iter().map(sequence).collect()
}

/// Attention with the whole matrix of scores. `sees` says which key a query of a sequence attends to.
fn plain_attention(
    qkv: &Tensor,
    heads: usize,
    batch: &[Sequence],
    sees: impl Fn(&Sequence, usize, usize) -> bool,
) -> Result<Tensor> {
    let (width, mut start, mut outputs) = (qkv.dim(1)? / 3, 0, Vec::new());
    for sequence in batch {
        let length = sequence.tokens().len();
        let part = |index: usize| {
            qkv.narrow(0, start, length)?
                .narrow(1, index * width, width)?
                .reshape((length, heads, ()))?
                .transpose(0, 1)?
                .contiguous()
        };
        let scores = (part(0)?.matmul(&part(1)?.t()?)? / ((width / heads) as f64).sqrt())?;
        let seen = (0..length * length)
            .map(|cell| f32::from(sees(sequence, cell / length, cell % length)));
        let seen = Tensor::from_iter(seen, qkv.device())?.reshape((length, length))?;
        let weights =
            softmax(&scores.broadcast_add(&seen.affine(1e4, -1e4)?)?)?.broadcast_mul(&seen)?;
        outputs.push(weights.matmul(&part(2)?)?.transpose(0, 1)?.reshape((length, width))?);
        start += length;
    }
    Tensor::cat(&outputs, 0)
}

fn fastest() -> Backend {
    Backend::default().with_precision(Precision::Auto).unwrap()
}

fn relative_error(found: &[f32], exact: &[f32]) -> f32 {
    let error: f32 = found.iter().zip(exact).map(|(found, exact)| (found - exact).powi(2)).sum();
    (error / exact.iter().map(|exact| exact * exact).sum::<f32>()).sqrt()
}

fn in_window(reach: usize) -> impl Fn(&Sequence, usize, usize) -> bool {
    move |sequence, query, key| {
        !sequence.globals().contains(&query)
            && (query.abs_diff(key) <= reach || sequence.globals().contains(&key))
    }
}

proptest! {
    #![proptest_config(mrcsum_tests::seeded(24))]

    #[test]
    fn linear(rows in prop_oneof![1..20usize, 380..420usize], inputs in prop_oneof![1..40usize, 380..420usize], outputs in 1..70usize, parts in 1..4usize, gelu: bool, frozen: bool) {
        let params = trainable();
        let x = random(&params, "x", &[rows, inputs]);
        let scopes: Vec<Params> = (0..parts).map(|part| params.scope(part).with_trainable(!frozen)).collect();
        let joined = |name, shape: &[usize], init| Tensor::cat(&scopes.iter().map(|scope| scope.tensor(name, shape, init).unwrap()).collect::<Vec<_>>(), 0);
        let bias = joined("bias", &[outputs], Init::Normal(f32::from(!frozen))).unwrap();
        let weight = joined("weight", &[outputs, inputs], Init::Normal(0.1)).unwrap();
        let layer = Linear::fused(&scopes, inputs, outputs, Init::Normal(0.1)).unwrap();
        let plain = x.matmul(&weight.t().unwrap()).unwrap().broadcast_add(&bias);
        match gelu {
            true => assert_same(&params, layer.forward_gelu(&x), plain.unwrap().gelu_erf()),
            false => assert_same(&params, layer.forward(&x), plain),
        }
    }

    #[test]
    fn residual_norm(rows in 1..20usize, width in 3..90usize, rate in prop_oneof![Just(0.0f32), Just(0.3)]) {
        let (params, pass) = (trainable(), Pass::training(5));
        let [x, residual] = ["x", "residual"].map(|name| random(&params, name, &[rows, width]));
        let [weight, bias] = ["weight", "bias"].map(|name| random(&params, name, &[width]));
        let plain = || {
            let sum = ((&x * nn::dropout(&x.ones_like()?, rate, pass)?)? + &residual)?;
            let centred = sum.broadcast_sub(&sum.mean_keepdim(1)?)?;
            centred.broadcast_div(&(centred.sqr()?.mean_keepdim(1)? + 1e-5)?.sqrt()?)?.broadcast_mul(&weight)?.broadcast_add(&bias)
        };
        assert_same(&params, LayerNorm::new(&params, width, 1e-5).unwrap().forward(&x, &residual, rate, pass), plain());
    }

    #[test]
    fn full_attention(lengths in prop::collection::vec(1..110usize, 1..4), heads in 1..4usize, head_width in 1..40usize) {
        let (params, batch) = (trainable(), batch(&lengths, &[0]));
        let qkv = random(&params, "qkv", &[lengths.iter().sum(), 3 * heads * head_width]);
        let plain = plain_attention(&qkv, heads, &batch, |_, _, _| true);
        assert_same(&params, Attention::new(&Backend::default(), heads, 0.1, &batch).forward(&qkv, Pass::INFERENCE), plain);
    }

    #[test]
    fn windowed_attention(
        lengths in prop::collection::vec(1..130usize, 1..3),
        globals in prop::collection::vec(0..130usize, 0..20),
        reach in 1..40usize,
        head_width in 1..20usize,
    ) {
        let (params, batch) = (trainable(), batch(&lengths, &globals));
        let qkv = random(&params, "qkv", &[lengths.iter().sum(), 6 * head_width]);
        let layer = Attention::new(&Backend::default(), 2, 0.1, &batch).windowed(reach);
        assert_same(&params, layer.forward(&qkv, Pass::INFERENCE), plain_attention(&qkv, 2, &batch, in_window(reach)));

        if let Some(rows) = layer.global_rows().unwrap() {
            let queries = qkv.narrow(1, 0, 2 * head_width).unwrap().contiguous().unwrap().index_select(&rows, 0).unwrap();
            let global = layer.global(&queries, &qkv.narrow(1, 2 * head_width, 4 * head_width).unwrap(), Pass::INFERENCE);
            let plain = plain_attention(&qkv, 2, &batch, |_, _, _| true).unwrap();
            assert_same(&params, global, plain.index_select(&rows, 0));
        }
    }

    /// Against the same rounding done in floats, with a tolerance far below one step of it.
    #[test]
    fn int8_linear(rows in 1..20usize, inputs in prop_oneof![2..40usize, 1500..1540usize], outputs in 1..150usize) {
        let params = trainable().with_trainable(false);
        // Multiples of a step, so that no value is near a tie in rounding.
        let on_grid = |name, rows: usize, ends: [f32; 2]| -> Result<Tensor> {
            let inner = (random(&params, name, &[rows, inputs]) * 25.0)?.round()?.clamp(ends[0], ends[1])?.narrow(1, 2, inputs - 2)?;
            let codes = Tensor::cat(&[&Tensor::new(&[ends], inner.device())?.repeat((rows, 1))?, &inner], 1)?;
            codes.broadcast_mul(&(random(&params, "steps", &[rows, 1]).abs()? * 0.01)?)
        };
        let (x, weight) = (on_grid("x", rows, [-100.0, 155.0]).unwrap(), on_grid("weight", outputs, [-63.0, 40.0]).unwrap());
        let bias = random(&params, "bias", &[outputs]);
        let file = nn::write_weights(&[("weight".into(), weight.clone()), ("bias".into(), bias.clone())], Precision::F32, "").unwrap();
        let params = Params::new().with_file(WeightFile::from_bytes("test", file).unwrap()).with_int8(true);
        let plain = x.matmul(&weight.t().unwrap()).unwrap().broadcast_add(&bias).unwrap();
        assert_close("the output", &Linear::new(&params, inputs, outputs).unwrap().forward(&x).unwrap(), &plain, TOLERANCE);
    }

    /// A few inputs are 40 times the rest, as in large encoders.
    #[test]
    fn auto_linear_is_near_f32_despite_outliers(rows in 1..20usize, inputs in prop_oneof![128..200usize, 1500..1540usize], outputs in 20..150usize, gelu: bool) {
        let params = trainable().with_trainable(false);
        let sizes = Tensor::from_iter((0..inputs).map(|input| if input % 700 == 3 { 40f32 } else { 1.0 }), &nn::candle::Device::Cpu).unwrap();
        let x = random(&params, "x", &[rows, inputs]).broadcast_mul(&sizes).unwrap();
        let run = |params: Params, x: &Tensor| {
            let layer = Linear::new(&params, inputs, outputs).unwrap();
            values(&if gelu { layer.forward_gelu(x) } else { layer.forward(x) }.unwrap())
        };
        let (exact, auto) = (run(params.clone(), &x), run(params.clone().with_backend(&fastest()), &x));
        prop_assert!(relative_error(&auto, &exact) < 0.03);
        let alone = run(params.with_backend(&fastest()), &x.narrow(0, rows - 1, 1).unwrap());
        prop_assert_eq!(&alone[..], &auto[(rows - 1) * outputs..]);
    }

    /// A width of 128 fits every kernel. Weights of one sign make the largest sums.
    #[test]
    fn two_layers_in_one_step_equal_each_in_turn(rows in 1..150usize, width in prop_oneof![Just(128usize), 128..200usize], inner in prop_oneof![Just(256usize), 128..300usize], init in prop_oneof![Just(Init::Normal(0.1)), Just(Init::Constant(0.1))]) {
        let params = trainable().with_trainable(false);
        let x = random(&params, "x", &[rows, width]).abs().unwrap();
        let layers = |params: &Params| [(0, width, inner), (1, inner, width)].map(|(name, inputs, outputs)| Linear::fused(&[params.scope(name)], inputs, outputs, init).unwrap());
        let ([first, second], exact) = (layers(&params.clone().with_backend(&fastest())), layers(&params));
        let chained = values(&first.feed_forward(&x, &second).unwrap());
        prop_assert_eq!(&chained, &values(&second.forward(&first.forward_gelu(&x).unwrap()).unwrap()));
        prop_assert!(relative_error(&chained, &values(&exact[0].feed_forward(&x, &exact[1]).unwrap())) < 0.05);
    }

    /// Flat weights over values of one sign make the largest sums, and sharp ones the largest scores.
    #[test]
    fn auto_attention_is_near_f32(lengths in prop::collection::vec(prop_oneof![4 => 1..140usize, 1 => 1020..1030usize], 1..3), heads in prop_oneof![Just(2usize), Just(4)], size in prop_oneof![Just(1e-3), Just(1.0), Just(3.0)], shift in 0..3u8) {
        let (params, batch) = (trainable().with_trainable(false), batch(&lengths, &[]));
        let qkv = random(&params, "qkv", &[lengths.iter().sum(), 3 * 128]).affine(size, shift.into()).unwrap();
        let [exact, auto] = [Backend::default(), fastest()].map(|backend| Attention::new(&backend, heads, 0.1, &batch).forward(&qkv, Pass::INFERENCE).unwrap());
        prop_assert!(relative_error(&values(&auto), &values(&exact)) < 0.01);
        let alone = Attention::new(&fastest(), heads, 0.1, &batch[..1]).forward(&qkv.narrow(0, 0, lengths[0]).unwrap(), Pass::INFERENCE);
        prop_assert_eq!(values(&alone.unwrap()), values(&auto.narrow(0, 0, lengths[0]).unwrap()));
    }

    #[test]
    fn adamw(length in prop_oneof![1..40usize, 65_530..65_560usize], rate in 0.001..0.1f64) {
        let params = trainable();
        let weight = random(&params, "weight", &[1, length]);
        let (mut optimizer, mut plain) = (AdamW::new(&params.variables(), 0.1).unwrap(), weight.copy().unwrap().detach());
        let (mut mean, mut square) = (plain.zeros_like().unwrap(), plain.zeros_like().unwrap());
        let mut step = |step: i32| -> Result<()> {
            optimizer.accumulate(&weight.sqr()?.sum_all()?.backward()?, 0.5)?;
            assert!((optimizer.gradient_norm()?.powi(2) / plain.sqr()?.sum_all()?.to_scalar::<f32>()? - 1.0).abs() < 1e-3);
            optimizer.step(1.0, |_| rate as f32)?;
            mean = ((&mean * 0.9)? + (&plain * 0.1)?)?;
            square = ((&square * 0.999)? + (plain.sqr()? * 0.001)?)?;
            let root = ((&square / (1.0 - 0.999f64.powi(step)))?.sqrt()? + 1e-8)?;
            plain = ((&plain * (1.0 - 0.1 * rate))? - ((&mean * (rate / (1.0 - 0.9f64.powi(step))))? / root)?)?;
            Ok(())
        };
        (1..4).try_for_each(&mut step).unwrap();
        assert_close("the weight", &weight, &plain, TOLERANCE);
    }

    #[test]
    fn sum(rows in 1..9usize, width in 1..50usize, broadcasts: bool) {
        let params = trainable();
        let (x, y) = (random(&params, "x", &[rows, width]), random(&params, "y", &[if broadcasts { 1 } else { rows }, width]));
        assert_same(&params, nn::add(&x, &y), x.broadcast_add(&y));
    }

    #[test]
    fn pooling(first in 1..9usize, second in 1..50usize, width in 1..50usize) {
        let params = trainable();
        let (tokens, query) = (random(&params, "tokens", &[first + second + 2, width]), random(&params, "query", &[1, width]));
        let groups = [1..1 + first, 2 + first..2 + first + second];
        let plain = groups.clone().map(|group| {
            let tokens = tokens.narrow(0, group.start, group.len()).unwrap();
            softmax(&query.matmul(&tokens.t().unwrap()).unwrap()).unwrap().matmul(&tokens).unwrap()
        });
        assert_same(&params, nn::attentive_pool(&Backend::default(), &tokens, &query, &groups), Tensor::cat(&plain, 0));
    }

    #[test]
    fn gelu_and_cross_entropy(targets in prop::collection::vec(0.0..1.0f32, 1..60)) {
        let params = trainable();
        let x = (random(&params, "x", &[targets.len()]) * 4.0).unwrap();
        assert_same(&params, nn::gelu(&x), x.gelu_erf());
        let plain = || ((x.exp()? + 1.0)?.log()? - (&x * Tensor::new(targets.as_slice(), x.device())?)?)?.sum_all();
        assert_same(&params, nn::binary_cross_entropy(&x, &targets), plain());
    }
}

/// With the identity for values, attention's output is its weights, and so shows its dropout mask.
#[test]
fn attention_dropout_is_the_same_forward_and_backward() -> Result<()> {
    let (params, pass, length) = (trainable(), Pass::training(9), 77);
    let full = Attention::new(&Backend::default(), 1, 0.25, &batch(&[length], &[0, 40]));
    let qkv = random(&params, "qkv", &[length, 3 * length]);
    let identity = Tensor::eye(length, qkv.dtype(), qkv.device())?;
    for layer in [full.windowed(9), full] {
        let weights = |pass| {
            layer.forward(&Tensor::cat(&[&qkv.narrow(1, 0, 2 * length)?, &identity], 1)?, pass)
        };
        let kept = |pass| weights(pass)?.detach().gt(0.0)?.to_dtype(qkv.dtype());
        let share =
            (kept(pass)?.sum_all()? / kept(Pass::INFERENCE)?.sum_all()?)?.to_scalar::<f32>()?;
        assert!((share - 0.75).abs() < 0.04, "{share} were kept");
        let masked = ((weights(Pass::INFERENCE)? * kept(pass)?)? / 0.75)?;
        assert_same(
            &params,
            layer.forward(&qkv, pass),
            masked.matmul(&qkv.narrow(1, 2 * length, length)?.contiguous()?),
        );
    }
    Ok(())
}

#[test]
fn dropout_is_seeded_unbiased_and_off_in_inference() {
    let ones =
        Params::new().with_seed(Some(0)).tensor("ones", &[200, 200], Init::Constant(1.0)).unwrap();
    let drop = |pass| values(&nn::dropout(&ones, 0.2, pass).unwrap());
    let (first, other) = (drop(Pass::training(1)), drop(Pass::training(1).at(1)));
    assert_eq!(first, drop(Pass::training(1)));
    assert_eq!(drop(Pass::INFERENCE), values(&ones));
    // Independent masks of mean 1 have products of mean 1: across sites, columns and rows.
    for second in [&values(&ones)[..], &other, &first[1..], &first[200..]] {
        let mean = first.iter().zip(second).map(|(a, b)| a * b).sum::<f32>() / second.len() as f32;
        assert!((mean - 1.0).abs() < 0.02, "{mean}");
    }
}

#[test]
fn the_gru_equals_pytorchs() -> Result<()> {
    let file = WeightFile::open(fixture("layers.safetensors")).unwrap();
    let expected = |name: &str| file.tensor(&format!("gru.{name}")).unwrap();
    let params = Params::new().with_file(file.clone()).with_trainable(true).scope("gru");
    let (gru, x) = (BiGru::new(&params, 5, 3).unwrap(), random(&params, "x", &[7, 5]));
    assert_close("last", &gru.last(&x)?, &expected("last"), 1e-5);
    let states = gru.states(&x)?;
    assert_close("states", &states, &expected("states"), 1e-5);
    let gradients = (states * expected("direction"))?.sum_all()?.backward()?;
    assert_eq!(params.variables().iter().len(), 9);
    for (name, variable) in params.variables().iter() {
        assert_close(
            name,
            gradients.get(variable).unwrap(),
            &expected(&name.replace("gru.", "gradient.")),
            1e-5,
        );
    }
    Ok(())
}

#[test]
fn adamw_equals_pytorchs() -> Result<()> {
    let file = WeightFile::open(fixture("layers.safetensors")).unwrap();
    let params = Params::new().with_file(file.clone()).with_trainable(true);
    let weight = random(&params, "adamw.before", &[3, 4]);
    let mut optimizer = AdamW::new(&params.variables(), 0.2).unwrap();
    for _ in 0..5 {
        let gradients = weight.sqr()?.sqr()?.sum_all()?.backward()?;
        optimizer.accumulate(&gradients, 1.5)?;
        optimizer.accumulate(&gradients, 0.5)?;
        optimizer.step(0.5, |_| 0.1)?;
    }
    assert_close("the weight", &weight, &file.tensor("adamw.after").unwrap(), 1e-5);
    Ok(())
}

#[test]
fn a_large_product_is_the_same_on_any_thread_count() {
    let params = trainable();
    let (x, layer) = (random(&params, "x", &[301, 200]), Linear::new(&params, 200, 150).unwrap());
    let run = |threads| {
        mrcsum_tests::on_threads(threads, || {
            let output = layer.forward_gelu(&x).unwrap();
            let gradients = output.sqr().unwrap().sum_all().unwrap().backward().unwrap();
            (
                values(&output),
                params
                    .variables()
                    .iter()
                    .map(|(_, variable)| values(gradients.get(variable).unwrap()))
                    .collect::<Vec<_>>(),
            )
        })
    };
    assert!(run(1) == run(3));
}

#[test]
fn integer_products_are_the_same_on_any_thread_count() {
    let params = trainable().with_trainable(false).with_backend(&fastest());
    let x = random(&params, "x", &[301, 400]);
    for params in [params.clone(), params.with_int8(true)] {
        let layer = Linear::new(&params, 400, 350).unwrap();
        let run = |threads| {
            mrcsum_tests::on_threads(threads, || values(&layer.forward_gelu(&x).unwrap()))
        };
        assert!(run(1) == run(3));
    }
}

#[test]
fn a_wrong_shape_is_an_error_that_gives_both() {
    let params = trainable();
    mrcsum_tests::assert_fails(
        Linear::new(&params, 4, 2).unwrap().forward(&random(&params, "x", &[3, 5])),
        &["[rows, 4]", "[3, 5]"],
    );
}

#[test]
fn layers_are_modules_that_equal_candle_nns_over_the_same_var_builder() -> Result<()> {
    use mrcsum_nn::candle::{DType, Device};
    use mrcsum_nn::{Embedding, VarBuilder};

    let weights = [
        ("e.weight", &[9, 4][..]),
        ("l.weight", &[6, 4]),
        ("l.bias", &[6]),
        ("n.weight", &[6]),
        ("n.bias", &[6]),
    ];
    let weights = weights.map(|(name, shape)| (name.into(), random(&trainable(), name, shape)));
    let builder = VarBuilder::from_tensors(weights.into(), DType::F32, &Device::Cpu);
    let params = Params::new().with_var_builder(builder.clone());
    let ids = Tensor::new(&[[1_u32, 8, 0], [3, 3, 2]], &Device::Cpu)?;
    let ours = ids
        .apply(&Embedding::new(&params.scope("e"), 9, 4, Init::Constant(0.0)).unwrap())?
        .apply(&Linear::new(&params.scope("l"), 4, 6).unwrap())?
        .apply(&LayerNorm::new(&params.scope("n"), 6, 1e-5).unwrap())?;
    let theirs = ids
        .apply(&candle_nn::embedding(9, 4, builder.pp("e"))?)?
        .apply(&candle_nn::linear(4, 6, builder.pp("l"))?)?
        .apply(&candle_nn::layer_norm(6, 1e-5, builder.pp("n"))?)?;
    assert_close("three layers", &ours, &theirs, TOLERANCE);
    Ok(())
}
