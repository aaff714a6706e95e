// Dynamic props: vehicles, signal heads and loose objects. The structs match those in `props/`.

struct PropVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    // The colour, and then the gloss.
    @location(2) color: vec4f,
    // Whether the vertex is tinted, and the mask of its lamp.
    @location(3) flags: vec4u,
}

struct PropInstance {
    @location(4) position: vec3f,
    @location(5) rotation: vec4f,
    @location(6) scale: vec3f,
    // The tint, and then the mask of lit lamps.
    @location(7) tint: vec4u,
}

struct PropSurface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The albedo, and then the gloss.
    @location(2) finish: vec4f,
    @location(3) glow: vec3f,
}

// The fraction of its colour that an unlit lamp reflects.
const UNLIT_LAMP = 0.1;
// The emission of a lit lamp, as a multiple of its colour.
const LAMP_GLOW = 1.8;

@vertex
fn vertex_prop(vertex: PropVertex, prop: PropInstance) -> PropSurface {
    let position = prop.position + rotate(prop.rotation, vertex.position * prop.scale);
    let normal = rotate(prop.rotation, vertex.normal.xyz / prop.scale);
    let encoded = vertex.color.rgb * select(vec3f(1.0), vec3f(prop.tint.rgb) / 255.0, vertex.flags.x != 0u);
    let color = encoded * encoded;
    let albedo = color * select(1.0, UNLIT_LAMP, vertex.flags.y != 0u);
    let glow = color * select(0.0, LAMP_GLOW, (vertex.flags.y & prop.tint.a) != 0u);
    let clip = view.clip_from_relative * vec4f(position, 1.0);
    return PropSurface(clip, position, normal, vec4f(albedo, vertex.color.a), glow);
}

@fragment
fn shade_prop(surface: PropSurface) -> @location(0) vec4f {
    let normal = normalize(surface.normal);
    let sun = sunlit(surface.position, normal);
    let open = sky_visibility(surface.position, normal);
    var color = surface.finish.rgb * irradiance(normal, sun, open);

    let from_eye = surface.position - light.eye;
    let distance = length(from_eye);
    if surface.finish.a > 0.0 {
        let ray = from_eye / distance;
        let mirrored = reflect(ray, normal);
        let grazing = 1.0 - abs(dot(ray, normal));
        let glint = pow(saturate(dot(mirrored, light.toward_light)), 60.0) * sun;
        let reflected = clear_sky(mirrored) * open + light.direct * glint * 3.0;
        color = mix(color, reflected, surface.finish.a * (0.07 + 0.5 * grazing * grazing * grazing));
    }
    return tone_map(hazy(color + surface.glow, distance));
}
